import { KeyRound } from "lucide-react";
import type { Feature } from "../features";
import { CredentialsPage } from "./CredentialsPage";
import { useMessages } from "./messages";

const link = { href: "/credentials", icon: KeyRound, useLabel: () => useMessages().credentials };

export default {
  order: 10,
  pages: [{ path: "/credentials", Component: CredentialsPage, link, isFor: () => true }],
} satisfies Feature;
