import { Anchor, Badge, Box, Button, Group, Stack, Text } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import { useMessages } from "./messages";
import type { Skill } from "./place";

const FIRST_SHOWN = 8;
/** Thousands at once would freeze the page. */
const MORE_SHOWN = 100;

export function SkillList({ skills, action }: { skills: Skill[]; action: (skill: Skill) => ReactNode }) {
  const t = useMessages();
  const [count, setCount] = useState(FIRST_SHOWN);
  return (
    <Stack>
      {skills.slice(0, count).map((skill, index) => (
        <Box key={index} component="article" aria-label={skill.key}>
          <Group justify="space-between" wrap="nowrap" gap="xs">
            <Text size="sm" fw={600} truncate flex={1}>
              {skill.name ?? skill.key.split("/").at(-1)}
            </Text>
            {action(skill)}
          </Group>
          <Anchor
            component={Link}
            href={`/plugins/${skill.key.replace(/\/.*/s, "")}`}
            size="xs"
            c="dimmed"
            ff="monospace"
          >
            {skill.key}
          </Anchor>
          <Text size="sm" lineClamp={3}>
            {skill.description}
          </Text>
          <Group gap={4} mt={4}>
            {skill.surfaces?.map((surface) => (
              <Badge key={surface} color="gray">
                {t.surfaces[surface]}
              </Badge>
            ))}
            {Object.entries(skill.scope ?? {}).map(([key, value]) => (
              <Badge key={key} color="gray">
                {key} = {value}
              </Badge>
            ))}
          </Group>
        </Box>
      ))}
      {skills.length > count && (
        <Button variant="default" onClick={() => setCount(count + MORE_SHOWN)}>
          {t.showMore(skills.length - count)}
        </Button>
      )}
    </Stack>
  );
}
