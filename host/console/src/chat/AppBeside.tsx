import { CloseButton, Group, Menu, Text } from "@mantine/core";
import { PanelRight } from "lucide-react";
import type { Schema } from "../api/client";
import { Entrypoint } from "../apps";
import { HeaderButton } from "../components/HeaderButton";
import { openBeside } from "./beside";
import classes from "./chat.module.css";
import { useMessages } from "./messages";

export function AppMenu({ conversation, apps }: { conversation: string; apps: Schema["App"][] }) {
  const t = useMessages();
  if (apps.length === 0) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <HeaderButton icon={PanelRight} label={t.openApp} />
      </Menu.Target>
      <Menu.Dropdown mah="60dvh" maw="90vw" style={{ overflowY: "auto" }}>
        {apps.map(({ tool, title, plugin }) => (
          <Menu.Item key={tool} onClick={() => openBeside(conversation, tool)}>
            {title}
            <Text size="xs" c="dimmed">
              {plugin}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export function AppBeside({ conversation, app }: { conversation: string; app: Schema["App"] }) {
  const t = useMessages();
  return (
    <aside className={classes.beside} aria-label={app.title}>
      <Group px="sm" py={4} wrap="nowrap" bg="var(--sunken)">
        <Text size="xs" c="dimmed" truncate flex={1}>
          {app.title} · {app.plugin}
        </Text>
        <CloseButton aria-label={t.closeApp} title={t.closeApp} onClick={() => openBeside(conversation, undefined)} />
      </Group>
      <Entrypoint tool={app.tool} conversation={conversation} />
    </aside>
  );
}
