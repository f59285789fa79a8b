import type { Feature } from "../features";
import { AppPage } from "./AppPage";
import { Sidebar } from "./Sidebar";
import { ToolApp } from "./ToolApp";

export default {
  order: 90,
  pages: [{ path: "/apps/:tool/:kind/:file?", Component: AppPage, isFor: () => true }],
  Sidebar,
  ToolApp: ({ tool, input, result }) => tool.hasApp && <ToolApp tool={tool.id} arguments={input} result={result} />,
} satisfies Feature;
