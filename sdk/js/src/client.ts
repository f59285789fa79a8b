// The MCP client behind the call: its user, its model and its log.
//
// A question with no answer yet rejects; let that end the call. The host asks the client, and then runs the function
// again from its start, with every answer so far. So ask before you change anything, or change it in `once`. Questions
// in one `Promise.all` go out together, and a `key` tells one from the others.

import * as host from "mortise:plugin/client@0.1.0";
import { toJson } from "./encoding.ts";
import { checked } from "./errors.ts";
import { fits } from "./fits.ts";

/** The question has been noted. Rethrow this if you catch it. */
export class Unanswered extends Error {}

/** The user said no to a form. */
export class Declined extends Error {}

/** The user closed a form without choosing. */
export class Cancelled extends Error {}

/** The client's MCP capabilities. A caller who does not speak MCP has none. */
export function capabilities(): Record<string, object | undefined> {
  return JSON.parse(host.capabilities()) as Record<string, object>;
}

/** The request's `_meta`, without the protocol's own keys. The caller chooses it freely. */
export function meta(): Record<string, unknown> {
  return JSON.parse(host.meta()) as Record<string, unknown>;
}

/** Sends `elicitation/create`, `sampling/createMessage` or `roots/list` as you write it, and returns the result. */
export function ask<T = unknown>(key: string, method: string, params: object): Promise<T> {
  return new Promise((resolve) => {
    const answer = checked(() => host.ask(key, method, toJson(params)));
    if (answer === undefined) throw new Unanswered(`"${key}" has no answer yet`);
    resolve(JSON.parse(answer) as T);
  });
}

/** The JSON Schema of one field of a form. It is required unless it is `optional` or has a `default`. */
export type Field = Record<string, unknown> & { optional?: boolean } & (
    | { type: "string"; enum?: readonly string[] }
    | { type: "number" | "integer" | "boolean" }
    | { type: "array"; items: object }
  );

interface Values {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  array: string[];
}

type Filled<Form extends Record<string, Field>> = {
  [Name in keyof Form]:
    | (Form[Name] extends { enum: readonly (infer Choice)[] } ? Choice : Values[Form[Name]["type"]])
    | (Form[Name] extends { optional: true } ? undefined : never);
};

/** Shows the user a form, and returns what they filled in. */
export async function elicit<const Form extends Record<string, Field>>(
  key: string,
  message: string,
  form: Form,
): Promise<Filled<Form>> {
  const fields = Object.entries(form);
  const properties = Object.fromEntries(fields.map(([name, field]) => [name, { ...field, optional: undefined }]));
  const required = fields.filter(([, field]) => !field.optional && !("default" in field)).map(([name]) => name);
  const params = { message, requestedSchema: { type: "object", properties, required } };
  const { action, content } = await ask<{ action: string; content?: Record<string, unknown> }>(
    key,
    "elicitation/create",
    params,
  );
  if (action !== "accept")
    throw action === "decline" ? new Declined("the user declined") : new Cancelled("the user cancelled");
  const filled = fields.map(([name, field]) => {
    const value = content?.[name] ?? field.default;
    if (value === undefined ? field.optional : fits(value, field)) return [name, value];
    throw new Error(`the answer to "${key}" is invalid: ${name} is missing, or not what the form asks for`);
  });
  return Object.fromEntries(filled) as Filled<Form>;
}

/** Has the client's model continue from one user message, and returns its text. */
export async function sample(key: string, prompt: string, maxTokens: number): Promise<string> {
  const params = { messages: [{ role: "user", content: { type: "text", text: prompt } }], maxTokens };
  const { content } = await ask<{ content: { text?: string } | { text?: string }[] }>(
    key,
    "sampling/createMessage",
    params,
  );
  return [content]
    .flat()
    .map((block) => block.text ?? "")
    .join("");
}

/** The folders that the client works in. Naming one gives the plugin no access to it. */
export async function roots(key: string): Promise<{ uri: string; name?: string }[]> {
  return (await ask<{ roots: { uri: string; name?: string }[] }>(key, "roots/list", {})).roots;
}

/** Runs `work` in the first round that gets here. Every round gets its value, as read back from JSON. */
export async function once<T>(key: string, work: () => T | Promise<T>): Promise<T> {
  const kept = host.kept(key);
  if (kept !== undefined) return JSON.parse(kept) as T;
  const json = toJson(await work());
  checked(() => host.keep(key, json));
  return JSON.parse(json) as T;
}

/** Writes to the plugin's log, and to a client that has asked for messages of this level. */
export function log(message: string, level: "debug" | "info" | "warn" | "error" = "info"): void {
  host.tell(level, message);
}
