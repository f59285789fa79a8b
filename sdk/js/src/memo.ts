// Memory for what a plugin derives from contributions and tools, shared by all of its callers. The host forgets it
// whenever plugins, grants or settings change, and when it is full.

import * as host from "mortise:plugin/memo@0.1.0";
import { adopt } from "./encoding.ts";
import { checked } from "./errors.ts";

export function get(key: string): Uint8Array | undefined {
  return adopt(host.get(key));
}

/** A readonly call cannot. */
export function set(key: string, value: Uint8Array): void {
  checked(() => host.set(key, value));
}
