import { write } from "mortise:plugin/log@0.1.0";
import { exit } from "wasi:cli/exit@0.2.10";
import { toBytes, toJson } from "./encoding.ts";
import { report } from "./errors.ts";

/** The default export of a plugin that serves HTTP. */
export interface Handler {
  fetch(request: Request): Response | Promise<Response>;
}

interface FetchEvent extends Event {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

export function serve(handler: Handler): void {
  addEventListener("fetch", (event) => {
    (event as FetchEvent).respondWith(respond(handler, (event as FetchEvent).request));
  });
}

async function respond(handler: Handler, request: Request): Promise<Response> {
  try {
    const response: unknown = await handler.fetch(request);
    if (!(response instanceof Response)) throw new TypeError("the handler must return a Response");
    return response.body ? new Response(guarded(response.body), response) : response;
  } catch (error) {
    return Response.json({ error: { message: report(error) } }, { status: 500 });
  }
}

/** The engine would end a failed body as if it were whole. When the guest exits, the host breaks the connection. */
function guarded(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  return streamOf(() =>
    reader.read().catch((error: unknown) => {
      write("error", report(error));
      return exit({ tag: "err" });
    }),
  );
}

/** It reads nothing ahead, so that each piece is sent before the work on the next, which may block, begins. */
function streamOf(next: () => Promise<{ done?: boolean; value?: Uint8Array }>): ReadableStream<Uint8Array> {
  const pull = async (stream: ReadableStreamDefaultController<Uint8Array>) => {
    const { done, value } = await next();
    if (done) stream.close();
    else stream.enqueue(value as Uint8Array);
  };
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** A response of server-sent events, each with one value as JSON. */
export function events(values: Iterable<unknown> | AsyncIterable<unknown>): Response {
  const source = Symbol.asyncIterator in values ? values[Symbol.asyncIterator]() : values[Symbol.iterator]();
  const body = streamOf(async () => {
    const next = await source.next();
    return next.done ? { done: true } : { value: toBytes(`data: ${toJson(next.value)}\n\n`) };
  });
  // The last tells nginx not to hold the events back.
  const headers = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };
  return new Response(body, { headers });
}
