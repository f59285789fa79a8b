import { Box, Card, Group, Text, Title } from "@mantine/core";
import { useId, type ReactNode } from "react";
import { Link } from "wouter";
import { Icon } from "../components/Icon";
import classes from "./cards.module.css";
import { useMessages } from "./messages";

interface Props {
  name: string;
  subtitle: string;
  icon: string | null | undefined;
  description: ReactNode;
  href: string | undefined;
  toggle?: ReactNode;
  menu?: ReactNode;
  /** The badges at its foot. */
  children: ReactNode;
}

export function ItemCard({ name, subtitle, icon, description, href, toggle, menu, children }: Props) {
  const t = useMessages();
  const titleId = useId();
  return (
    <Card component="article" withBorder padding="md" className={classes.card} aria-labelledby={titleId}>
      <Group wrap="nowrap" gap="sm">
        <Icon icon={icon} name={name} />
        <Box flex={1} miw={0}>
          <Title order={2} size="h3" id={titleId} lineClamp={1} style={{ overflowWrap: "anywhere" }}>
            {href ? (
              <Link href={href} className={classes.link}>
                {name}
              </Link>
            ) : (
              name
            )}
          </Title>
          <Text size="xs" c="dimmed" ff="monospace" truncate>
            {subtitle}
          </Text>
        </Box>
        <div className={classes.control}>{toggle}</div>
      </Group>
      <Text size="sm" c="dimmed" lineClamp={2} mih="2lh">
        {description || t.noDescription}
      </Text>
      <Group wrap="nowrap" gap="xs" mt="auto" mih={28}>
        <Group gap={6} flex={1}>
          {children}
        </Group>
        <div className={classes.control}>{menu}</div>
      </Group>
    </Card>
  );
}
