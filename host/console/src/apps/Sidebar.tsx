import { NavLink, Text } from "@mantine/core";
import { AppWindow, FileText, PanelRight } from "lucide-react";
import { Link, useLocation } from "wouter";
import { appPath, threadPath } from "./address";
import { useMessages } from "./messages";
import { useApps } from "./queries";

const KINDS = {
  global: { Icon: AppWindow, path: (tool: string) => appPath(tool) },
  thread: { Icon: PanelRight, path: threadPath },
  file: { Icon: FileText, path: (tool: string) => appPath(tool, {}) },
};

export function Sidebar() {
  const t = useMessages();
  const [location] = useLocation();
  const links = (useApps().data ?? []).flatMap((app) => {
    const kinds = new Set(app.entrypoints.map((entry) => entry.type));
    return [...kinds].map((kind) => ({ ...app, kind, Icon: KINDS[kind].Icon, href: KINDS[kind].path(app.tool) }));
  });
  if (links.length === 0) return null;
  return (
    <div role="group" aria-label={t.apps}>
      <Text size="xs" fw={600} c="dimmed" px="sm" mt="md" mb={4}>
        {t.apps}
      </Text>
      {links.map(({ href, title, plugin, kind, Icon }) => (
        <NavLink
          key={href}
          component={Link}
          href={href}
          label={title}
          description={kind === "thread" && t.besideChat}
          title={t.from(plugin)}
          noWrap
          leftSection={<Icon size={18} />}
          aria-current={`${location}/`.startsWith(`${href}/`) ? "page" : undefined}
          mb={2}
        />
      ))}
    </div>
  );
}
