import { MessagesSquare } from "lucide-react";
import type { Feature } from "../features";
import { AGENT } from "./agent";
import { ChatPage } from "./ChatPage";
import { useMessages } from "./messages";

const link = { href: "/chat", icon: MessagesSquare, useLabel: () => useMessages().chat };

export default {
  order: 5,
  pages: [
    { path: "/chat/:id?/:app?", Component: ChatPage, link, isFor: ({ scope }) => !scope || scope.includes(AGENT) },
  ],
} satisfies Feature;
