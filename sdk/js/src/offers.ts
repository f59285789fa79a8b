// Resources and prompts.

import { Content, contents } from "./content.ts";
import { type Callable, type Exported, invoke } from "./exported.ts";
import { fits } from "./fits.ts";

/** An argument that a user is typing. A resource's or prompt's `complete` property takes it, and returns values. */
export interface Completion {
  /** The name of the prompt's argument, or of the URI's variable. */
  argument: string;
  /** What they have typed so far. */
  value: string;
  /** The other arguments that they have filled in. */
  arguments: Record<string, string>;
}

/** One turn of a prompt. Text or `Content` alone stands for a turn of the user's. */
export interface Message {
  role: "user" | "assistant";
  content: string | Content;
}

type Turn = string | Content | Message;
type Offer = Callable & { complete?: (typed: Completion) => Iterable<string> | Promise<Iterable<string>> };

export async function answer(run: Offer, exported: Exported, method: string, params: Completion): Promise<unknown> {
  if (method === "completion/complete") return run.complete && { values: [...(await run.complete(params))] };
  const named: Record<string, unknown> = {};
  for (const [name, branches] of Object.entries(exported.branches)) {
    if (!Object.hasOwn(params.arguments, name)) continue;
    named[name] = readings(params.arguments[name] as string).find((value) =>
      branches.some((each) => fits(value, each)),
    );
    if (named[name] !== undefined) continue;
    // A URI whose variables do not fit their types names nothing.
    if (exported.kind === "resource") return null;
    throw new Error(
      `invalid arguments: ${name}: expected one of ${JSON.stringify(branches.flatMap((each) => each.enum ?? each.type))}`,
    );
  }
  const returned = await invoke(run, exported, named);
  if (exported.kind === "prompt") return { messages: [returned as Turn | Turn[]].flat().flatMap(messages) };
  return returned === undefined || returned === null ? null : { contents: [contents(returned)] };
}

function readings(text: string): unknown[] {
  try {
    return [text, JSON.parse(text)];
  } catch {
    return [text];
  }
}

function messages(turn: Turn): object[] {
  const { role, content } =
    typeof turn === "string" || turn instanceof Content ? { role: "user", content: turn } : turn;
  return (typeof content === "string" ? Content.text(content) : content).blocks.map((block) => ({
    role,
    content: block,
  }));
}
