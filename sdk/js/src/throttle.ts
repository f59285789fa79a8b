// A rate limiter of the plugin's own, in the host's memory. A readonly call cannot use it.

import * as host from "mortise:plugin/throttle@0.1.0";
import { checked } from "./errors.ts";

/**
 * Counts one use of `key`, of which `limit` are allowed in each window.
 * If none is left, it counts nothing and returns the milliseconds until there is.
 */
export function admit(key: string, limit: number, windowMs: number): number | undefined {
  return checked(() => host.admit(key, limit, windowMs));
}
