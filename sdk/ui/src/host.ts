/** A plugin page needs neither: the host serves it, and gives it a token in its address. */
export interface Connection {
  /** The host's address, such as `https://mortise.example`. */
  baseUrl?: string;
  /** A token that is limited to the plugin. A function is asked on each request. */
  token?: string | (() => string | Promise<string>);
}

/** A request that failed. `code` is one of the agent's, or `network`, `unauthorized`, `http` or `tool`. */
export class HostError extends Error {
  override name = "HostError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const given = new Map<string, string>();

/** Reads what the host put in the fragment. Values are kept, so that the page may then use the fragment itself. */
export function fromHost(key: "token" | "theme" | "lang"): string | undefined {
  if (typeof location === "undefined") return undefined;
  const fragment = new URLSearchParams(location.hash.slice(1));
  for (const name of ["token", "theme", "lang"]) {
    const value = fragment.get(name);
    if (value) given.set(name, value);
  }
  return given.get(key);
}

/** Keeps an element's `color-scheme` and `lang` those of the host. Returns a function that stops it. */
export function followHost(element: HTMLElement = document.documentElement, onChange?: () => void): () => void {
  const follow = () => {
    const [theme, language] = [fromHost("theme"), fromHost("lang")];
    if (theme === "light" || theme === "dark") element.style.colorScheme = theme;
    if (language) element.lang = language;
    onChange?.();
  };
  follow();
  addEventListener("hashchange", follow);
  return () => {
    removeEventListener("hashchange", follow);
  };
}

/** What comes before `/plugins/<id>/` in this page's path: where the host is mounted, and the organisation. */
function pageRoot(): string {
  if (typeof location === "undefined") return "";
  // A mount or an organisation may itself be called "plugins".
  return /^(.*?)\/plugins\/(?!plugins\/|orgs\/)/.exec(location.pathname)?.[1] ?? "";
}

/** A GET, or a POST if there is a body. It throws a `HostError` unless the reply is a success. */
export async function request(to: Connection, path: string, body?: unknown, signal?: AbortSignal): Promise<Response> {
  // The page's own token must never go to another server.
  const fallback = to.baseUrl ? undefined : fromHost("token");
  const token = typeof to.token === "function" ? await to.token() : (to.token ?? fallback);
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  if (body !== undefined) headers.set("Content-Type", "application/json");
  const url = (to.baseUrl ?? pageRoot()).replace(/\/$/, "") + path;
  const method = body === undefined ? "GET" : "POST";
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal, credentials: "omit" }).catch(
    (error: unknown) => {
      throw signal?.aborted ? error : new HostError("network", "The host cannot be reached.");
    },
  );
  if (response.ok) return response;
  const reply = (await response.json().catch(() => null)) as { error?: { code?: string; message?: string } } | null;
  const code = reply?.error?.code ?? (response.status === 401 ? "unauthorized" : "http");
  throw new HostError(code, reply?.error?.message ?? `HTTP ${String(response.status)}`);
}
