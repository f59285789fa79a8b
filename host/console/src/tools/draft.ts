import type { Schema } from "../api/client";
import { changes } from "../forms/changes";
import { areComplete, rowsOfSchema, type Row } from "./rows";
import type { Tool } from "./tool";

/** A tool as its editor holds it. */
export interface Draft {
  name: string;
  title: string;
  description: string;
  icon: string | null;
  /** Empty if it follows the method. */
  effect: Schema["Effect"] | "";
  method: Schema["Method"];
  path: string;
  bodyEncoding: Schema["BodyEncoding"] | "";
  paramsSchema: Row[];
  responseSchema: Row[];
}

export function draftOf(tool?: Tool): Draft {
  const { method = "GET", path = "", bodyEncoding } = tool?.httpConfig ?? {};
  const effect = tool?.effect.kind ?? "";
  return {
    name: tool?.name ?? "",
    title: tool && tool.title !== tool.name ? tool.title : "",
    description: tool?.description ?? "",
    icon: tool?.icon ?? null,
    effect: effect === (method === "GET" ? "readonly" : "write") ? "" : effect,
    method,
    path,
    bodyEncoding: bodyEncoding ?? "",
    paramsSchema: tool?.httpConfig ? tool.paramsSchema : rowsOfSchema(tool?.inputSchema),
    responseSchema: tool?.httpConfig ? tool.responseSchema : rowsOfSchema(tool?.outputSchema),
  };
}

function fieldsOf({
  name,
  title,
  description,
  icon,
  effect,
  method,
  path,
  bodyEncoding,
  paramsSchema,
  responseSchema,
}: Draft) {
  return {
    name: name.trim(),
    title: title.trim() || null,
    description: description.trim(),
    icon,
    effect: effect ? { kind: effect } : null,
    httpConfig: { method, path: path.trim(), bodyEncoding: bodyEncoding || null },
    paramsSchema,
    responseSchema,
  };
}

/** Everything for a new tool, and only what differs for an existing one. */
export function requestOf(draft: Draft, tool?: Tool): Schema["ToolFields"] {
  const fields = fieldsOf(draft);
  if (!tool) return fields;
  const changed = changes(fieldsOf(draftOf(tool)), fields);
  // An effect that was spelled out for the old method must not stay behind: it could call a DELETE read-only.
  return draft.method === tool.httpConfig?.method ? changed : { ...changed, effect: fields.effect };
}

export function isComplete({
  name,
  description,
  httpConfig,
  paramsSchema,
  responseSchema,
}: Schema["ToolFields"]): boolean {
  return (
    ![name, description, httpConfig?.path].includes("") &&
    areComplete(paramsSchema ?? []) &&
    areComplete(responseSchema ?? [])
  );
}
