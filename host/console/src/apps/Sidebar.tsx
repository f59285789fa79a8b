import { NavLink, Text } from "@mantine/core";
import { AppWindow, FileText } from "lucide-react";
import { Link, useLocation } from "wouter";
import { appPath } from "./address";
import { useMessages } from "./messages";
import { useApps } from "./queries";

export function Sidebar() {
  const t = useMessages();
  const [location] = useLocation();
  const links = (useApps().data ?? []).flatMap((app) => {
    const kinds = new Set(app.entrypoints.map((entry) => entry.type === "file"));
    return [...kinds].map((forFiles) => ({ ...app, forFiles, href: appPath(app.tool, forFiles ? {} : undefined) }));
  });
  if (links.length === 0) return null;
  return (
    <div role="group" aria-label={t.apps}>
      <Text size="xs" fw={600} c="dimmed" px="sm" mt="md" mb={4}>
        {t.apps}
      </Text>
      {links.map(({ href, title, plugin, forFiles }) => (
        <NavLink
          key={href}
          component={Link}
          href={href}
          label={title}
          title={t.from(plugin)}
          noWrap
          leftSection={forFiles ? <FileText size={18} /> : <AppWindow size={18} />}
          aria-current={`${location}/`.startsWith(`${href}/`) ? "page" : undefined}
          mb={2}
        />
      ))}
    </div>
  );
}
