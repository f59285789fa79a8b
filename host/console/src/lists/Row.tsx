import { Box, Group, Text } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: ReactNode;
  detail?: ReactNode;
  /** Its badges and buttons. */
  children?: ReactNode;
}

/** An item of a `list`. On a narrow screen its buttons go below its text. */
export function Row({ title, detail, children }: Props) {
  return (
    <Group role="listitem" className="row" py="sm" style={{ rowGap: 8 }}>
      <Box flex="1 1 240px" miw={0} style={{ overflowWrap: "anywhere" }}>
        <Text component="div" size="sm" fw={500}>
          {title}
        </Text>
        <Text component="div" size="xs" c="dimmed">
          {detail}
        </Text>
      </Box>
      <Group gap="xs">{children}</Group>
    </Group>
  );
}
