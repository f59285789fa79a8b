// What only TypeScript has.

import { createHash } from "node:crypto";
import { basename } from "node:path";
import { z } from "zod";

enum Colour {
  Red = "red",
  Blue = "blue",
}

interface Kinds {
  /**
   * How many.
   * @minimum 1
   */
  size?: number;
  colour: Colour;
  flag: boolean | null;
  pair: [number, string];
  scores: Record<string, number>;
  figure: { kind: "circle" } | { kind: "square"; side: number };
}

/** Shows the values that it gets. */
export function kinds({ size = 3, ...rest }: Kinds) {
  return { size, colour: rest.colour, when: new Date(0) };
}

interface Tree {
  name: string;
  children?: Tree[];
}

/** Puts a tree under a new root. */
export function grow(tree: Tree): Tree {
  return { name: "Tree", children: [tree] };
}

/** Makes a mistake. */
export async function slip(how: "type" | "text" | "bigint" | "timer"): Promise<unknown> {
  if (how === "type") return (JSON.parse("null") as { a: 1 }).a;
  // eslint-disable-next-line @typescript-eslint/only-throw-error -- authors do
  if (how === "text") throw "just text";
  if (how === "bigint") return 1n;
  return new Promise((_, reject) => setTimeout(() => reject(new RangeError("too late")), 1));
}

/** Returns while a timer is still set. */
export function impatient() {
  setTimeout(() => undefined, 3_600_000);
  return "done";
}

const Contact = z.object({ email: z.email() });

/** Uses a dependency, and modules of Node's. */
export function libraries(contact: z.infer<typeof Contact>) {
  const digest = createHash("sha256").update("a").digest("hex").slice(0, 8);
  return [Contact.safeParse(contact).success, basename("/a/b.txt"), Buffer.from("a").toString("hex"), digest];
}

/** @internal */
export function helper(callback: () => void) {
  callback();
}
