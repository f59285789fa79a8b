import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useId } from "react";
import { api, body, type Schema } from "../api/client";
import { allPages } from "../api/pages";

export function useApps(): UseQueryResult<Schema["App"][]> {
  return useQuery({
    queryKey: ["apps"],
    queryFn: () => allPages((query) => api.GET("/api/v1/apps", { params: { query } })),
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
