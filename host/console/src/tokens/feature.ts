import { Ticket } from "lucide-react";
import type { Feature } from "../features";
import { useMessages } from "./messages";
import { TokensPage } from "./TokensPage";

const link = { href: "/tokens", icon: Ticket, useLabel: () => useMessages().tokens };

export default { order: 20, pages: [{ path: "/tokens", Component: TokensPage, link }] } satisfies Feature;
