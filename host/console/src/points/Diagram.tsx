import { Anchor, Badge, Card, Group, Modal, Stack, Text, UnstyledButton } from "@mantine/core";
import { useState, type ReactNode } from "react";
import { Link } from "wouter";
import type { Schema } from "../api/client";
import { CodeBlock } from "../components/CodeBlock";
import { useWords } from "../components/messages";
import { asObject } from "../forms/fields";
import classes from "./diagram.module.css";
import { useMessages } from "./messages";

export type Contribution = Schema["Contribution"] & { state: Schema["ContributionState"] };

const COLOURS = { accepted: "green", dormant: "gray", refused: "red" };

/** Only the owner knows what data means, so this is a guess at what names it. */
function labelOf(data: unknown): string | undefined {
  const { id, name, title } = asObject(data);
  return [id, name, title, data, ...Object.values(asObject(data))].find((label) => typeof label === "string");
}

interface Props {
  id: string;
  /** Absent for a point that is not open. */
  point?: Schema["Point"];
  contributions: Contribution[];
  /** Shown below the contributions. */
  children?: ReactNode;
}

export function Diagram({ id, point, contributions, children }: Props) {
  const t = useMessages();
  const words = useWords();
  const [inspected, inspect] = useState<{ title: string; value: unknown; plugin: string }>();
  const [owner = "", name] = id.split("/");
  const caption = (text: string) => (
    <Text span display="block" size="xs" c="dimmed">
      {text}
    </Text>
  );
  const branch = ({ contributor, data, state, reason }: Contribution, index: number) => (
    <li key={index} className={classes.branch}>
      <UnstyledButton
        className={classes.node}
        mod={{ state }}
        onClick={() => inspect({ title: t.data, value: data, plugin: contributor })}
      >
        <Group component="span" gap="xs" wrap="nowrap">
          <Text span size="sm" fw={500} flex={1} lineClamp={2}>
            {contributor}{" "}
            <Text span inherit c="dimmed" fw={400} ml={4}>
              {labelOf(data)}
            </Text>
          </Text>
          <Badge component="span" flex="none" color={reason && state === "accepted" ? "orange" : COLOURS[state]}>
            {t.states[state]}
          </Badge>
        </Group>
        {reason && caption(reason)}
      </UnstyledButton>
    </li>
  );
  return (
    <Card component="section" aria-label={id} withBorder padding="lg">
      <div className={classes.diagram} data-dormant={point ? undefined : ""}>
        <div className={classes.node}>
          {point ? (
            <Anchor component={Link} href={`/plugins/${owner}`} size="sm" fw={500}>
              {owner}
            </Anchor>
          ) : (
            <Text size="sm" fw={500}>
              {owner}
            </Text>
          )}
          {caption(t.owner)}
        </div>
        <div className={`${classes.node ?? ""} ${classes.point ?? ""}`}>
          <Text size="sm" fw={600} ff="monospace">
            {name}
          </Text>
          <Text size="sm" lineClamp={4} my={2}>
            {point?.description}
          </Text>
          {caption(point ? t.accepted(point.contributions) : t.notOpen)}
          {point?.schema && (
            <Anchor
              component="button"
              size="xs"
              onClick={() => inspect({ title: t.schema, value: point.schema, plugin: owner })}
            >
              {t.schema}
            </Anchor>
          )}
        </div>
        <div>
          <ul className={classes.branches} aria-label={t.contributors}>
            {contributions.map(branch)}
            {!contributions.length && (
              <li className={classes.branch}>
                <Text size="sm" c="dimmed" className={classes.node} p="10px 12px">
                  {t.nobody}
                </Text>
              </li>
            )}
          </ul>
          {children}
        </div>
      </div>
      <Modal
        opened={!!inspected}
        size={640}
        title={inspected?.title}
        closeButtonProps={{ "aria-label": words.close }}
        onClose={() => inspect(undefined)}
      >
        {inspected && (
          <Stack>
            <CodeBlock value={inspected.value} />
            <Anchor component={Link} href={`/plugins/${inspected.plugin}`} size="sm">
              {t.openPlugin}
            </Anchor>
          </Stack>
        )}
      </Modal>
    </Card>
  );
}
