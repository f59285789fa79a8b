export { decode, NEW_CONVERSATION } from "./address";
export { CurrentConversation, type ModelContext } from "./conversation";
export { Entrypoint } from "./Entrypoint";
export { useApps } from "./queries";
export { ToolApp } from "./ToolApp";
