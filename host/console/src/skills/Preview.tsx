import { Accordion, Alert, Badge, Button, Grid, Group, Stack, Text } from "@mantine/core";
import { CodeBlock } from "../components/CodeBlock";
import { Panel } from "../components/Panel";
import { useMessages } from "./messages";
import { placeOf, queryOf, type Place, type Skill } from "./place";
import { SkillList } from "./SkillList";

export interface Seen {
  system: string;
  tools: { name: string }[];
  bytes: number;
  persona: string | null;
  skills: string[];
  omittedSkills: number;
  chips: string[];
}

interface Props {
  seen: Seen;
  declared: Skill[];
  place: Place;
  onMove: (place: Place) => void;
}

export function Preview({ seen, declared, place, onMove }: Props) {
  const t = useMessages();
  const byKey = new Map(declared.toReversed().map((skill) => [skill.key, skill]));
  const shown = new Set(seen.skills);
  const others = declared.filter((skill) => !shown.has(skill.key));
  const none = (text: string) => (
    <Text size="sm" c="dimmed">
      {text}
    </Text>
  );
  return (
    <Grid>
      <Grid.Col span={{ base: 12, lg: 5 }}>
        <Stack>
          <Panel title={t.shown} description={place.surface === "micro-panel" ? t.inlined : t.listed}>
            {seen.omittedSkills > 0 && (
              <Alert color="yellow" mb="md">
                {t.omitted(seen.omittedSkills)}
              </Alert>
            )}
            {shown.size === 0 && none(t.noSkills)}
            <SkillList
              skills={seen.skills.map((key) => byKey.get(key) ?? { key })}
              action={({ key }) => key === seen.persona && <Badge>{t.persona}</Badge>}
            />
          </Panel>
          {seen.chips.length > 0 && (
            <Panel title={t.chips} description={t.chipsHint}>
              <Group gap="xs">
                {seen.chips.map((chip) => (
                  <Badge key={chip} size="lg" radius="xl" variant="default" fw={400}>
                    {chip}
                  </Badge>
                ))}
              </Group>
            </Panel>
          )}
          {others.length > 0 && (
            <Panel title={t.others} description={t.othersHint}>
              <SkillList
                skills={others}
                action={(skill) => {
                  const target = placeOf(skill, place);
                  return (
                    queryOf(target) !== queryOf(place) && (
                      <Button size="compact-sm" variant="default" onClick={() => onMove(target)}>
                        {t.preview}
                      </Button>
                    )
                  );
                }}
              />
            </Panel>
          )}
        </Stack>
      </Grid.Col>
      <Grid.Col span={{ base: 12, lg: 7 }}>
        <Stack>
          <Panel title={t.system} description={t.size(seen.bytes)}>
            <CodeBlock value={seen.system} />
          </Panel>
          <Panel title={t.tools} description={t.toolsHint}>
            {seen.tools.length === 0 && none(t.noTools)}
            <Accordion>
              {seen.tools.map((tool) => (
                <Accordion.Item key={tool.name} value={tool.name}>
                  <Accordion.Control px={0}>
                    <Text span size="sm" ff="monospace">
                      {tool.name}
                    </Text>
                  </Accordion.Control>
                  <Accordion.Panel>
                    <CodeBlock value={tool} />
                  </Accordion.Panel>
                </Accordion.Item>
              ))}
            </Accordion>
          </Panel>
        </Stack>
      </Grid.Col>
    </Grid>
  );
}
