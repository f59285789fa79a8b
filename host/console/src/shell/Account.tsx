import { ActionIcon, Box, Group, Text } from "@mantine/core";
import { Building2, LogOut } from "lucide-react";
import { useMe } from "../session/me";
import { useMessages } from "../session/messages";
import { session } from "../session/session";
import { Preferences } from "./Preferences";

/** Who is signed in, and where. */
export function Account() {
  const t = useMessages();
  const { user, organisation, role, readonly, operator } = useMe();
  const standing = [operator ? t.operator : t.roles[role], readonly && role !== "readonly" && t.roles.readonly];
  return (
    <Box role="group" aria-label={t.account} pt="sm" style={{ borderTop: "1px solid var(--line)" }}>
      <Box px="xs">
        <Text size="sm" fw={600} truncate title={user}>
          {user}
        </Text>
        <Text size="xs" c="dimmed">
          {standing.filter(Boolean).join(" · ")}
        </Text>
      </Box>
      <Group gap={0} wrap="nowrap">
        <Group gap={6} wrap="nowrap" flex={1} miw={0} pl="xs" c="dimmed" title={`${t.organisation}: ${organisation}`}>
          <Building2 size={14} style={{ flex: "none" }} aria-label={t.organisation} />
          <Text size="sm" truncate>
            {organisation}
          </Text>
        </Group>
        <Preferences />
        <ActionIcon
          variant="subtle"
          color="gray"
          size="lg"
          aria-label={t.signOut}
          title={t.signOut}
          onClick={() => session.set(null)}
        >
          <LogOut size={18} />
        </ActionIcon>
      </Group>
    </Box>
  );
}
