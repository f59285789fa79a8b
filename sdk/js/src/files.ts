// The folders in `permissions.folders`, by the paths that they are mounted at.

import { type Descriptor, getDirectories } from "wasi:filesystem/preopens@0.2.10";
import { meta } from "./client.ts";
import { isReadonly } from "./context.ts";
import { toBytes, toText } from "./encoding.ts";
import { Denied, payloadOf } from "./errors.ts";

const CHUNK_BYTES = 1 << 20;
const FOLLOW = { symlinkFollow: true };
const CAUSES: Record<string, string> = {
  "no-entry": "no such file or folder",
  "is-directory": "it is a folder",
  "not-directory": "it is not a folder",
};
let mounts: [Descriptor, string][] | undefined;

/** The path of the file that the calling app was opened on. The host lends the call that one file. */
export function opened(): string | undefined {
  return (meta()["openai/resource"] as { path?: string } | undefined)?.path;
}

export function read(path: string): Uint8Array {
  return withinMount(path, false, (folder, name) =>
    closing(folder.openAt(FOLLOW, name, {}, { read: true }), (file) => {
      let [content, size] = [new Uint8Array(), 0];
      for (;;) {
        const [chunk, ended] = file.read(BigInt(CHUNK_BYTES), BigInt(size));
        if (ended && !chunk.length) return content.slice(0, size);
        if (size + chunk.length > content.length) {
          const larger = new Uint8Array(2 * size + chunk.length);
          larger.set(content);
          content = larger;
        }
        content.set(chunk, size);
        size += chunk.length;
      }
    }),
  );
}

/** A whole file of UTF-8 text. */
export function readText(path: string): string {
  return toText(read(path));
}

/** Creates or replaces a file. It needs `"write": true` on the folder, and `@write`. */
export function write(path: string, content: string | Uint8Array): void {
  const bytes = toBytes(content);
  withinMount(path, true, (folder, name) =>
    closing(folder.openAt(FOLLOW, name, { create: true, truncate: true }, { write: true }), (file) => {
      for (let written = 0; written < bytes.length;) {
        written += Number(file.write(bytes.subarray(written, written + CHUNK_BYTES), BigInt(written)));
      }
    }),
  );
}

/** Deletes a file. It needs the same rights as `write`. */
export function remove(path: string): void {
  withinMount(path, true, (folder, name) => folder.unlinkFileAt(name));
}

/** The names in a folder, sorted. */
export function list(path: string): string[] {
  return withinMount(path, false, (mount, name) =>
    closing(mount.openAt(FOLLOW, name, { directory: true }, { read: true }), (folder) =>
      closing(folder.readDirectory(), (entries) => {
        const names = [];
        for (let entry; (entry = entries.readDirectoryEntry());) names.push(entry.name);
        return names.sort();
      }),
    ),
  );
}

/** The host allows few open handles, so they cannot wait for the garbage collector. */
function closing<Handle extends object, T>(handle: Handle, use: (handle: Handle) => T): T {
  try {
    return use(handle);
  } finally {
    const dispose = (Symbol as { dispose?: symbol }).dispose ?? Symbol.for("dispose");
    (handle as Record<symbol, () => void>)[dispose]?.();
  }
}

/** Runs `operation` on the innermost mounted folder that holds `path`, with the rest of the path. */
function withinMount<T>(path: string, writes: boolean, operation: (folder: Descriptor, name: string) => T): T {
  const denied = (reason: string) =>
    new Denied(`denied: missing right \`folders.${writes ? "write" : "read"}\`: ${path} ${reason}`);
  mounts ??= getDirectories().sort(([, a], [, b]) => b.length - a.length);
  const found = mounts.find(([, mount]) => `${path}/`.startsWith(mount.endsWith("/") ? mount : `${mount}/`));
  if (!found) throw denied("is in no approved folder");
  try {
    return operation(found[0], path.slice(found[1].length).replace(/^\/+/, "") || ".");
  } catch (error) {
    const code = payloadOf(error) as string;
    if (code !== "not-permitted") throw new Error(`${path}: ${CAUSES[code] ?? code}`, { cause: error });
    if (!writes) throw denied("leads outside the approved folders");
    throw denied(isReadonly() ? "cannot be changed by a readonly call" : "is outside the folders approved for writing");
  }
}
