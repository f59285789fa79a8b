import { Box, Group, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: ReactNode;
  icon?: ReactNode;
  /** Whether the actions are small enough to stay beside the title on a narrow screen. */
  compact?: boolean;
  /** The page's actions. */
  children?: ReactNode;
}

export function PageHeader({ title, description, icon, compact, children }: Props) {
  useDocumentTitle(`${title} · Mortise`);
  return (
    <Group justify="space-between" align="flex-start" mb="lg">
      <Group wrap="nowrap" align="flex-start" flex={compact ? "1 1 0" : "1 1 320px"} miw={0}>
        {icon}
        <Box miw={0} style={{ overflowWrap: "anywhere" }}>
          <Title order={1}>{title}</Title>
          <Text component="div" size="sm" c="dimmed" mt={2}>
            {description}
          </Text>
        </Box>
      </Group>
      {children && <Group gap="xs">{children}</Group>}
    </Group>
  );
}
