import { Blocks } from "lucide-react";
import type { Feature } from "../features";
import { PluginPage } from "./details/PluginPage";
import { useMessages } from "./messages";
import { PluginsPage } from "./PluginsPage";

export default {
  order: 0,
  pages: [
    {
      path: "/plugins",
      Component: PluginsPage,
      link: { href: "/plugins", icon: Blocks, useLabel: () => useMessages().plugins },
    },
    { path: "/plugins/:id/:tab?", Component: PluginPage },
  ],
} satisfies Feature;
