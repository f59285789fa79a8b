import { Package } from "lucide-react";
import type { Feature } from "../features";
import { useMessages } from "./messages";
import { PackagesPage } from "./PackagesPage";

const link = { href: "/packages", icon: Package, useLabel: () => useMessages().packages };

export default { order: 1.5, pages: [{ path: "/packages", Component: PackagesPage, link }] } satisfies Feature;
