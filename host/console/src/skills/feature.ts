import { Sparkles } from "lucide-react";
import type { Feature } from "../features";
import { useMessages } from "./messages";
import { SkillsPage } from "./SkillsPage";

const link = { href: "/skills", icon: Sparkles, useLabel: () => useMessages().skills };

export default { order: 6, pages: [{ path: "/skills", Component: SkillsPage, link }] } satisfies Feature;
