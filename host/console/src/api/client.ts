import createClient from "openapi-fetch";
import { session } from "../session/session";
import { MOUNT, ROOT } from "./place";
import type { components, paths } from "./schema";

export type Schema = components["schemas"];

/** A refusal by the host. The status is 0 if it could not be reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** The agent names the kind of its errors. */
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Signing in belongs to the host, not to the organisation that is being looked at. */
const pathOf = (route: string) => (route.startsWith("/auth/") ? MOUNT : ROOT) + route;

/** `fetch` of a route, as the signed-in user. It throws an `ApiError` unless the reply is a success. */
export async function hostFetch(input: Request | string, init?: RequestInit): Promise<Response> {
  const request = new Request(typeof input === "string" ? pathOf(input) : input, init);
  const token = session.get()?.token;
  if (token && new URL(request.url).origin === location.origin) request.headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(request).catch((error: unknown) => {
    throw request.signal.aborted ? error : new ApiError(0, String(error));
  });
  if (response.ok) return response;
  // Plugins cannot set this header, so their own refusals sign nobody out.
  const lapsed = response.status === 401 && response.headers.has("WWW-Authenticate");
  if (lapsed && token === session.get()?.token && !request.url.endsWith("/auth/session")) session.set(null);
  const body = (await response.json().catch(() => null)) as { error?: { message?: string; code?: string } } | null;
  throw new ApiError(response.status, body?.error?.message ?? `HTTP ${response.status}`, body?.error?.code);
}

export const api = createClient<paths>({ baseUrl: ROOT, fetch: hostFetch });

/** The body of a reply: `await body(api.GET("/api/v1/plugins"))`. */
export async function body<T>(reply: Promise<{ data?: T }>): Promise<T> {
  return (await reply).data as T;
}
