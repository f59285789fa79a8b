// News for the MCP clients of this host. It needs `@write`.

import * as host from "mortise:plugin/announce@0.1.0";
import { checked } from "./errors.ts";

/** Tells those who subscribed to one of the plugin's resources to read it again. */
export function resourceUpdated(uri: string): void {
  checked(() => host.resourceUpdated(uri));
}

/** Takes something of the plugin's out of MCP's lists until the host restarts, or puts it back. */
export function setListed(listing: "tools" | "prompts" | "resources", name: string, listed: boolean): void {
  checked(() => host.setListed(listing, name, listed));
}
