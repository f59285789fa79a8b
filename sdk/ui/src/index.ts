export { agentChannelAvailable, createMicroClient, fetchQuickChips } from "./client.js";
export type { AgentOptions, MicroClient, MicroEvent, MicroRequest, Scope } from "./client.js";
export { followHost, HostError } from "./host.js";
export type { Connection } from "./host.js";
export { mountMicroPanel } from "./panel.js";
export type { MicroPanel, MicroPanelOptions } from "./panel.js";
export { callTool } from "./tools.js";
