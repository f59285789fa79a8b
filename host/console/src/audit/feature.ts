import { ScrollText } from "lucide-react";
import type { Feature } from "../features";
import { AuditPage } from "./AuditPage";
import { useMessages } from "./messages";

const link = { href: "/audit", icon: ScrollText, useLabel: () => useMessages().audit };

export default { order: 21, pages: [{ path: "/audit", Component: AuditPage, link }] } satisfies Feature;
