import * as host from "mortise:plugin/settings@0.1.0";

/**
 * What an operator has set, with the defaults of the manifest's `settings`.
 * A secret reads as a placeholder. Use it in a request header: the host puts the value in for the secret's origin.
 */
export function read<T = Record<string, unknown>>(): T {
  return JSON.parse(host.read()) as T;
}
