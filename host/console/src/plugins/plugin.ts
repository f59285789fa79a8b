import { useQuery } from "@tanstack/react-query";
import { api, body, type Schema } from "../api/client";
import { REFRESH_MS } from "../lists/usePaged";

const CONNECTING_REFRESH_MS = 1_000;

export type Plugin = Schema["Plugin"];

export const nameOf = (plugin: Plugin) => plugin.name || plugin.id || (plugin.location.split(/[\\/]/).at(-1) ?? "");

/** The `params` of a request about this plugin. */
export const about = (plugin: Plugin) => ({ path: { id: plugin.id ?? "" } });

/** The `params` of a change that must fail if the plugin is no longer as it was read. */
export const unchanged = (plugin: Plugin) => ({ ...about(plugin), header: { "If-Match": plugin.etag } });

export function usePlugin(id: string) {
  return useQuery({
    queryKey: ["plugin", id],
    queryFn: () => body(api.GET("/api/v1/plugins/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state }) => (state.data?.health?.state === "connecting" ? CONNECTING_REFRESH_MS : REFRESH_MS),
  });
}

export function readManifest(plugin: Plugin) {
  return body(api.GET("/api/v1/plugins/{id}/manifest", { params: about(plugin) }));
}

/** Replaces the approved rights. */
export function grant(plugin: Plugin, rights: string[]) {
  return api.PUT("/api/v1/plugins/{id}/grant", { params: about(plugin), body: { rights } });
}
