import type { Schema } from "../api/client";
import { changes } from "../forms/changes";
import { entriesPatch, entryFault, storedEntries, type Entry } from "../forms/entries";
import type { Plugin } from "./plugin";

export type Connection = "http" | "mcp" | "stdio";

/** A plugin as its dialog holds it. */
export interface Draft {
  connection: Connection;
  name: string;
  description: string;
  icon: string | null;
  sortOrder: number | string;
  url: string;
  privateNetwork: boolean;
  /** Origins besides its own that it may reach. */
  otherOrigins: string[];
  command: string;
  args: string;
  headers: Entry[];
  query: Entry[];
  oauth: Entry[];
  env: Entry[];
  credential: Schema["CredentialDeclaration"] | null;
}

/** The lists of entries that each kind of connection has. */
const ENTRY_LISTS = { http: ["headers", "query"], mcp: ["headers", "oauth"], stdio: ["env"] } as const;

export function entryLists({ connection, credential }: Draft) {
  const needsClient = connection === "http" && credential?.kind === "oauth";
  return [...ENTRY_LISTS[connection], ...(needsClient ? (["oauth"] as const) : [])];
}

export function originOf(url: string): string | undefined {
  return /^https?:\/\//i.test(url.trim()) && URL.canParse(url) ? new URL(url).origin : undefined;
}

function furtherOrigins(plugin: Plugin | undefined, kind: "http:" | "privateHttp:"): string[] {
  const origins = plugin?.rights.asked
    .filter((right) => right.startsWith(kind))
    .map((right) => right.slice(kind.length));
  return origins?.filter((origin) => origin !== originOf(plugin?.url ?? "")) ?? [];
}

export function draftOf(plugin?: Plugin): Draft {
  const url = plugin?.url ?? "";
  return {
    connection: plugin?.command ? "stdio" : plugin?.type === "mcp" ? "mcp" : "http",
    name: plugin?.name ?? "",
    description: plugin?.description ?? "",
    icon: plugin?.icon ?? null,
    sortOrder: plugin?.sortOrder ?? 0,
    url,
    privateNetwork: plugin?.rights.asked.includes(`privateHttp:${originOf(url) ?? ""}`) ?? false,
    otherOrigins: furtherOrigins(plugin, "http:"),
    command: plugin?.command ?? "",
    args: plugin?.args.join("\n") ?? "",
    headers: storedEntries(plugin?.secrets.headers, plugin?.headers),
    query: storedEntries(plugin?.secrets.query),
    oauth: storedEntries(plugin?.secrets.oauth),
    env: storedEntries(plugin?.secrets.env),
    credential: plugin?.credential ?? null,
  };
}

export function isComplete(draft: Draft): boolean {
  const address = draft.connection === "stdio" ? draft.command.trim() : originOf(draft.url);
  const faulty = entryLists(draft).some((list) => draft[list].some((entry) => entryFault(entry, draft[list])));
  return !!(draft.name.trim() && draft.description.trim() && address) && !faulty;
}

/** Whether a secret that was stored for one origin would now go to another. */
export function movesSecrets(draft: Draft, plugin?: Plugin): boolean {
  const isKept = (entry: Entry) => entry.stored?.secret && entry.edit === undefined;
  const origin = originOf(draft.url);
  return !!origin && origin !== originOf(plugin?.url ?? "") && [...draft.headers, ...draft.query].some(isKept);
}

function fieldsOf(draft: Draft, otherPrivateOrigins: string[]): Schema["PluginFields"] {
  const { connection, name, description, icon, sortOrder, url, privateNetwork, command, args } = draft;
  const privateHttp = [...otherPrivateOrigins, ...(privateNetwork ? [originOf(url) ?? ""] : [])];
  return {
    type: connection === "http" ? "http" : "mcp",
    name: name.trim(),
    description: description.trim(),
    icon,
    sortOrder: Number(sortOrder) || 0,
    ...(connection === "stdio"
      ? { command: command.trim(), args: args.split("\n").filter(Boolean) }
      : { url: url.trim(), credential: draft.credential, permissions: { http: draft.otherOrigins, privateHttp } }),
    ...Object.fromEntries(entryLists(draft).map((list) => [list, entriesPatch(draft[list])])),
  };
}

/** Everything for a new plugin, and only what differs for an existing one. */
export function requestOf(draft: Draft, plugin?: Plugin): Schema["PluginFields"] {
  const others = furtherOrigins(plugin, "privateHttp:");
  return changes(plugin ? fieldsOf(draftOf(plugin), others) : {}, fieldsOf(draft, others));
}
