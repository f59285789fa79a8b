import { Building2 } from "lucide-react";
import type { Feature } from "../features";
import { useMessages } from "./messages";
import { OrganisationsPage } from "./OrganisationsPage";

const link = { href: "/organisations", icon: Building2, useLabel: () => useMessages().organisations };

export default {
  order: 22,
  pages: [{ path: "/organisations", Component: OrganisationsPage, link, isFor: (me) => me.operator }],
} satisfies Feature;
