import { write } from "mortise:plugin/log@0.1.0";
import { toJson } from "./encoding.ts";

/** The call lacks a right, which the message names. */
export class Denied extends Error {}

/** A limit was reached, which the message names. */
export class LimitReached extends Error {}

/** What the host said, when one of its functions throws. */
export function payloadOf(error: unknown): unknown {
  // The bindings live in a realm of their own, so `instanceof` says nothing about what they make.
  if (typeof error === "object" && error && "payload" in error) return error.payload;
  throw error;
}

/** Calls the host, and throws its refusal as an error of the right class. */
export function checked<T>(callHost: () => T): T {
  try {
    return callHost();
  } catch (error) {
    const { tag, val } = payloadOf(error) as { tag: "denied" | "limit" | "failed"; val: string };
    throw new { denied: Denied, limit: LimitReached, failed: Error }[tag](val);
  }
}

function isError(thrown: unknown): thrown is Error {
  return typeof (thrown as Error | undefined)?.message === "string" && typeof (thrown as Error).name === "string";
}

/** Returns what the caller is told. An error of the language's own, such as a TypeError, is logged with its stack. */
export function report(error: unknown): string {
  if (!isError(error)) return typeof error === "string" ? error : toJson(error);
  if (error.name === "Error") return error.message;
  write("error", `${String(error)}\n${error.stack ?? ""}`.trimEnd());
  return String(error);
}
