import type { Outline } from "./fits.ts";

/** What the build learns about one exported function from its types and its comment. */
export interface Exported {
  kind: "tool" | "contributed" | "resource" | "prompt";
  /** Its name in the module. */
  binding: string;
  /** Its entry in the manifest. */
  declaration: { name: string; uri?: string } & Record<string, unknown>;
  /** The argument that each parameter takes, or null if one destructured parameter takes them all. */
  parameters: string[] | null;
  /** What each argument may be. A resource or a prompt is given them as text, unchecked. */
  branches: Record<string, Outline[]>;
}

export type Callable = (...values: unknown[]) => unknown;

export function invoke(run: Callable, { parameters }: Exported, named: Record<string, unknown>): unknown {
  return parameters
    ? run(...parameters.map((name) => (Object.hasOwn(named, name) ? named[name] : undefined)))
    : run(named);
}
