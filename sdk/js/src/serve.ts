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
    return response;
  } catch (error) {
    return Response.json({ error: { message: report(error) } }, { status: 500 });
  }
}

/** A response of server-sent events, each with one value as JSON. */
export function events(values: Iterable<unknown> | AsyncIterable<unknown>): Response {
  const source = Symbol.asyncIterator in values ? values[Symbol.asyncIterator]() : values[Symbol.iterator]();
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      const next = await source.next();
      if (next.done) stream.close();
      else stream.enqueue(toBytes(`data: ${toJson(next.value)}\n\n`));
    },
  });
  // The last tells nginx not to hold the events back.
  const headers = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };
  return new Response(body, { headers });
}
