/** What the build learns about one exported function from its types and its comment. */
export interface Exported {
  kind: "tool" | "contributed" | "resource" | "prompt";
  /** Its name in the module. */
  binding: string;
  /** Its entry in the manifest. */
  declaration: { name: string; uri?: string } & Record<string, unknown>;
  /** The argument that each parameter takes, or null if one destructured parameter takes them all. */
  parameters: string[] | null;
  /** The arguments whose types are not text. A resource or a prompt is given them as text all the same. */
  nonText: Record<string, string>;
}

export type Callable = (...values: unknown[]) => unknown;

export function invoke(run: Callable, { parameters }: Exported, named: Record<string, unknown>): unknown {
  return parameters
    ? run(...parameters.map((name) => (Object.hasOwn(named, name) ? named[name] : undefined)))
    : run(named);
}
