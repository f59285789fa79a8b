// Each function that `plugin.ts` or `plugin.js` exports is a tool. This is what those functions can reach.

// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- ambient modules cannot be imported
/// <reference path="./host.d.ts" />

export * as announce from "./announce.ts";
export * as client from "./client.ts";
export * as context from "./context.ts";
export * as contributions from "./contributions.ts";
export * as files from "./files.ts";
export * as log from "./log.ts";
export * as memo from "./memo.ts";
export * as satellites from "./satellites.ts";
export * as settings from "./settings.ts";
export * as storage from "./storage.ts";
export * as throttle from "./throttle.ts";
export * as tools from "./tools.ts";
export { Content } from "./content.ts";
export { Denied, LimitReached } from "./errors.ts";
export type { Completion, Message } from "./offers.ts";
export { events } from "./serve.ts";

/** A number that the schema requires to be whole. Any number can be assigned to it. */
export type Integer = number & { readonly __integer?: never };
