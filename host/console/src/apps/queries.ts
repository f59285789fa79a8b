import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useId } from "react";
import { api, body, type Schema } from "../api/client";

export function useApps(): UseQueryResult<Schema["App"][]> {
  return useQuery({
    queryKey: ["apps"],
    queryFn: async () => {
      const apps: Schema["App"][] = [];
      let cursor: string | undefined;
      do {
        const page = await body(api.GET("/api/v1/apps", { params: { query: { limit: 1000, cursor } } }));
        apps.push(...page.items);
        cursor = page.nextCursor ?? undefined;
      } while (cursor);
      return apps;
    },
  });
}

/** Null for a tool without a view. It is never fetched again, since that would restart the view and lose its state. */
export function useOpenedApp(tool: string, file?: string): UseQueryResult<Schema["OpenedApp"] | null> {
  return useQuery({
    queryKey: ["apps", "opened", useId(), tool, file],
    queryFn: () => body(api.POST("/api/v1/apps/open", { body: { tool, file } })),
    staleTime: "static",
    gcTime: 0,
  });
}
