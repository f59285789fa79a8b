import { Wrench } from "lucide-react";
import type { Feature } from "../features";
import { useMessages } from "./messages";
import { ToolPage } from "./ToolPage";
import { ToolsPage } from "./ToolsPage";

export default {
  order: 1,
  pages: [
    {
      path: "/tools",
      Component: ToolsPage,
      link: { href: "/tools", icon: Wrench, useLabel: () => useMessages().tools },
    },
    { path: "/plugins/:id/tools/:tool", Component: ToolPage },
  ],
} satisfies Feature;
