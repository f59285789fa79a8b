import { Box, Card, Group, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  description?: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Panel({ title, description, actions, children }: Props) {
  return (
    <Card component="section" aria-label={title} withBorder padding="lg" style={{ overflow: "visible" }}>
      <Group justify="space-between" align="flex-start" mb="md">
        <Box flex="1 1 200px">
          <Title order={2}>{title}</Title>
          <Text size="sm" c="dimmed">
            {description}
          </Text>
        </Box>
        {actions}
      </Group>
      {children}
    </Card>
  );
}
