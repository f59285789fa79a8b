export { ToolApp } from "./ToolApp";
