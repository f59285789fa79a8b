import type { Schema } from "../api/client";
import { useApps } from "../apps";
import { stored } from "../stored";

const REMEMBERED = 200;

/** Pairs of a conversation and the tool whose view stands beside it, the newest first. */
const opened = stored<[string, string][]>("mortise.appsBeside", []);

export function openBeside(conversation: string, tool: string | undefined): void {
  const others = opened.get().filter(([id]) => id !== conversation);
  opened.set(tool ? [[conversation, tool], ...others.slice(0, REMEMBERED - 1)] : others);
}

/** The apps with a `thread` entrypoint, and the one that is open in this conversation. */
export function useThreadApps(conversation: string): { apps: Schema["App"][]; beside?: Schema["App"] } {
  const apps = (useApps().data ?? []).filter((app) => app.entrypoints.some(({ type }) => type === "thread"));
  const tool = opened.useValue().find(([id]) => id === conversation)?.[1];
  return { apps, beside: apps.find((app) => app.tool === tool) };
}
