import { api, body, type Schema } from "../api/client";
import type { Plugin } from "../plugins/plugin";
import { useManages } from "../session/me";

export type Tool = Schema["DeclaredTool"];

/** Stands for a tool's id in the address of the editor for a new one. */
export const NEW = "new";

export const pageOf = (tool: { plugin: string; id: string }) =>
  `/plugins/${tool.plugin}/tools/${encodeURIComponent(tool.id)}`;

export const useEditableTools = (plugin: Plugin | undefined) =>
  useManages() && !!plugin?.editable && plugin.type === "http";

/** The `params` of a request about this tool. */
export const about = (tool: Tool) => ({ path: { id: tool.plugin, tool: tool.id } });

/** The `params` of a change that must fail if the tool is no longer as it was read. */
export const unchanged = (tool: Tool) => ({ ...about(tool), header: { "If-Match": tool.etag } });

/** The arguments are sent as the JSON text that they were typed in, so that long numbers arrive exactly. */
export function runTrial(tool: Tool, json: string) {
  return body(
    api.POST("/api/v1/tools/{name}/trial", {
      params: { path: { name: tool.id } },
      body: {},
      bodySerializer: () => json,
    }),
  );
}
