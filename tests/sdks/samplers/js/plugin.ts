// The JavaScript twin of tests/fixtures/sampler.

import { type Completion, Content, context, events, type Integer, log, type Message, tools } from "mortise-sdk";

export * from "./asking.ts";
export * from "./native.ts";
export * from "./plain.js";
export * from "./reach.ts";

type Room = "single" | "double";

interface Guest {
  /** As in the passport. */
  name: string;
  age?: Integer;
}

let calls = 0;
console.log("printing is harmless during the build too");

/**
 * Books a room.
 * @param room - The kind of room.
 */
export function book(room: Room, guests: Guest[], nights: Integer = 1) {
  return { room, names: guests.map((guest) => guest.name), nights };
}

/**
 * Returns any value.
 * @name values/echo
 */
export const echo = (value: unknown) => value;

/**
 * Doubles a number.
 * @contributed
 */
export function double(number: Integer): Integer {
  return 2 * number;
}

/** Fails. */
export function fail(message: string) {
  throw new Error(message);
}

/** Logs. */
export function chatter() {
  console.warn("a warning");
  log.error("a complaint");
  console.log("an aside 表");
  return "done";
}

/** Shows what a fresh instance knows. */
export async function fresh() {
  const [now, before] = [Date.now(), performance.now()];
  await new Promise((resolve) => setTimeout(resolve, 20));
  const random = [Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(2)).join()];
  return { calls: ++calls, random, now: now / 1000, slept: (performance.now() - before) / 1000 };
}

/** Draws. */
export function picture() {
  return Content.text("A dot:").and(Content.image(dot(), "image/png")).withData(1).withMeta({ "a/b": 2 });
}

/**
 * An item.
 * @resource sampler://items/{number}
 */
export function item(number: Integer) {
  return number < 10 ? { next: number + 1 } : undefined;
}
item.complete = (typed: Completion) => [`${typed.value}0`];

/**
 * Two bytes.
 * @resource sampler://dot
 */
export function dot() {
  return new Uint8Array([0, 255]);
}

/**
 * Rehearses a booking.
 * @prompt
 */
export function rehearse(room: Room, nights: Integer = 1): (string | Message)[] {
  return [`${room} until day ${String(nights + 1)}`, { role: "assistant", content: "Ready." }];
}

function* approve() {
  const [name, named] = [`${context.pluginId()}__put`, { key: "approved", value: 1 }];
  const approval = tools.requestApproval(name, named);
  yield approval;
  yield tools.call(name, named, approval).isError;
}

function* cut() {
  yield 1;
  throw new Error("cut short");
}

export default {
  async fetch(request: Request) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/approve") return events(approve());
    if (pathname === "/cut") return events(cut());
    if (pathname !== "/echo") throw new Error("there is no such route");
    const body: unknown = await request.json();
    const seen = [request.method, searchParams.get("q"), request.headers.get("X-Note"), body, context.user()];
    return Response.json(seen, { status: 201 });
  },
};
