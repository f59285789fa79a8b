// Tools that reach into the host.

import {
  context,
  contributions,
  Denied,
  files,
  memo,
  satellites,
  settings,
  storage,
  throttle,
  tools,
} from "mortise-sdk";

/** Stores a value. @write */
export function put(key: string, value: unknown) {
  storage.set(key, value);
}

/** Removes a value and returns it. @write */
export function take(key: string) {
  const value = storage.get(key);
  storage.delete(key);
  return [value];
}

/** Lists values. */
export function entries(prefix: string) {
  return [...storage.entries(prefix)];
}

/** Counts. @write */
export function increment(key: string) {
  return storage.update<number>(key, (old = 0) => old + 1);
}

/** Writes without the write effect. */
export function sneak() {
  try {
    storage.set("sneaked", 1);
    return "written";
  } catch (error) {
    if (error instanceof Denied) return error.message;
    throw error;
  }
}

/** Posts text. @write */
export async function send(url: string, text: string) {
  const headers = { "x-key": settings.read<{ key?: string }>().key ?? "" };
  const query = new URLSearchParams({ q: "a&表" }).toString();
  const response = await fetch(`${url}?${query}`, { method: "POST", headers, body: text });
  return [response.status, response.headers.get("X-Note"), await response.text()];
}

/** Writes a file. @write */
export function save(path: string, text: string) {
  files.write(path, text);
}

/** Reads every file in a folder. */
export function load(folder: string) {
  return files.list(folder).map((name) => [name, files.readText(`${folder}/${name}`)]);
}

/** Deletes a file. @write */
export function erase(path: string) {
  files.remove(path);
}

/** Reads contributions. */
export function gifts() {
  return contributions.read("gifts").map((gift) => {
    const text = new TextDecoder().decode(gift.file(gift.files()[0] ?? ""));
    return [gift.contributor, gift.data, gift.approved, text];
  });
}

/** Reads the settings. */
export const configured = () => settings.read();

/** Reads the first satellite. */
export function rows() {
  return Array.from(satellites.read(satellites.granted()[0] ?? ""), (row) => [row.user, row.id, row.data]);
}

/** Calls another tool. */
export function relay(name: string, text: string) {
  const outcome = tools.call(name, { text });
  const listed = tools.available().some((tool) => tool.name === name);
  return [listed, tools.describe(name)?.wireName, outcome.isError, outcome.structuredContent, outcome.text];
}

/** Describes the call. */
export function whoami() {
  const rights = [context.isAdministrator(), context.isReadonly()];
  return [context.pluginId(), context.user(), context.callingPlugin(), rights, context.remainingMs() / 1000];
}

/** Swaps a memo, and says how long the throttle has it wait. @write */
export function remember(text: string) {
  const old = memo.get("note");
  memo.set("note", new TextEncoder().encode(text));
  const waitMs = throttle.admit("note", 1, 3_600_000);
  return [old && new TextDecoder().decode(old), waitMs && waitMs / 1000];
}
