import { useQuery } from "@tanstack/react-query";
import { api, ApiError, body, type Schema } from "../api/client";
import type { Plugin } from "../plugins/plugin";

export type Installation = Schema["Installation"];

export const isUntrusted = (review: Schema["PackageReview"]) => review.publisher?.trusted === false;

/** Null for a plugin that did not come as a package. */
export function useInstallation({ id, bundled, editable }: Plugin) {
  return useQuery({
    queryKey: ["package", id],
    enabled: !bundled && !editable,
    queryFn: () =>
      body(api.GET("/api/v1/packages/{id}", { params: { path: { id: id ?? "" } } })).catch((error: unknown) => {
        if (error instanceof ApiError && error.status === 404) return null;
        throw error;
      }),
  });
}

export function upload(file: Blob, query: { dryRun?: boolean; approve?: boolean; changePublisher?: boolean }) {
  const headers = { "Content-Type": "application/octet-stream" };
  return body(api.POST("/api/v1/packages", { params: { query }, headers, body: "", bodySerializer: () => file }));
}

export function uninstall(id: string, purge: boolean) {
  return api.DELETE("/api/v1/packages/{id}", { params: { path: { id }, query: { purge } } });
}
