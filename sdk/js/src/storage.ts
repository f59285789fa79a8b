// The plugin's own durable key-value store, holding values as JSON. It needs `permissions.storage`, and writing needs
// `@write`.

import * as host from "mortise:plugin/storage@0.1.0";
import { adopt, toBytes, toJson, toText } from "./encoding.ts";
import { checked } from "./errors.ts";

const decode = (stored: Uint8Array | undefined): unknown => stored && JSON.parse(toText(stored));

/** The value under `key`, if there is one. */
export function get<T = unknown>(key: string): T | undefined {
  return decode(getBytes(key)) as T | undefined;
}

/** The value is on disk when this returns. */
export function set(key: string, value: unknown): void {
  setBytes(key, toBytes(toJson(value)));
}

function remove(key: string): void {
  checked(() => host.delete(key));
}
export { remove as delete };

/** The entries whose keys start with `prefix` and come after `after`, in key order, fetched a page at a time. */
export function* entries<T = unknown>(prefix = "", after?: string): Generator<[string, T]> {
  for (let page; (page = checked(() => host.scan(prefix, after))).length; after = page.at(-1)?.[0]) {
    for (const [key, stored] of page) yield [key, decode(stored) as T];
  }
}

/** Replaces a value with what `change` makes of it. If another call gets in between, `change` runs again. */
export function update<T>(key: string, change: (old: T | undefined) => T): T {
  for (;;) {
    const old = getBytes(key);
    const next = change(decode(old) as T | undefined);
    if (next instanceof Promise) throw new TypeError("the change of storage.update cannot be async");
    if (compareAndSwap(key, old, toBytes(toJson(next)))) return next;
  }
}

export function getBytes(key: string): Uint8Array | undefined {
  return adopt(checked(() => host.get(key)));
}

export function setBytes(key: string, value: Uint8Array): void {
  checked(() => host.set(key, value));
}

/** Writes `next` only if `key` still holds `expected`, and says whether it did. `undefined` stands for no entry. */
export function compareAndSwap(key: string, expected: Uint8Array | undefined, next: Uint8Array | undefined): boolean {
  return checked(() => host.compareAndSwap(key, expected, next));
}
