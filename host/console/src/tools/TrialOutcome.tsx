import { Badge, Button, Divider, Group, Image, Stack, Text, Title } from "@mantine/core";
import { useState } from "react";
import { failureOf, resultWithoutAdvice } from "../components/advice";
import { CodeBlock } from "../components/CodeBlock";
import { Remedy } from "../components/Remedy";
import { features } from "../features";
import { milliseconds } from "../i18n";
import { useMessages } from "./messages";
import { rowsOfSample, type Row } from "./rows";
import type { runTrial, Tool } from "./tool";

type Outcome = Awaited<ReturnType<typeof runTrial>>;

function requestText({ method, url, headers, body }: NonNullable<Outcome["request"]>): string {
  const head = [`${method} ${url}`, ...headers.map((header) => header.join(": "))].join("\n");
  return body ? `${head}\n\n${body}` : head;
}

function Content({ item }: { item: Record<string, unknown> }) {
  const { type, text, mimeType, data } = item;
  if (type === "image" && typeof mimeType === "string" && typeof data === "string") {
    return <Image src={`data:${mimeType};base64,${data}`} alt={mimeType} fit="contain" mah={320} />;
  }
  return <CodeBlock value={type === "text" ? text : item} />;
}

interface Props {
  tool: Tool;
  input: Record<string, unknown>;
  outcome: Outcome;
  onOutputs?: (rows: Row[]) => void;
}

export function TrialOutcome({ tool, input: latest, outcome: { request, result, durationMs }, onOutputs }: Props) {
  const t = useMessages();
  // Typing the next arguments renders this again, which an app must not take for a new call.
  const [input] = useState(latest);
  const structured = result.structuredContent != null && !result.isError;
  // With structured content, the text is only a copy of it.
  const content = (resultWithoutAdvice(result).content ?? []).filter((item) => !structured || item.type !== "text");
  return (
    <>
      <Divider />
      {request && (
        <Stack component="section" aria-label={t.sent} gap="xs">
          <Title order={3}>{t.sent}</Title>
          <CodeBlock value={requestText(request)} />
        </Stack>
      )}
      <Stack component="section" aria-label={t.result} gap="xs">
        <Group gap="xs">
          <Title order={3}>{t.result}</Title>
          <Badge role="status" color={result.isError ? "red" : "green"}>
            {result.isError ? t.failed : t.succeeded}
          </Badge>
          <Text size="xs" c="dimmed" flex={1}>
            {milliseconds(durationMs)}
          </Text>
          {structured && onOutputs && (
            <Button
              size="compact-sm"
              variant="subtle"
              onClick={() => onOutputs(rowsOfSample(result.structuredContent))}
            >
              {t.useAsOutputs}
            </Button>
          )}
        </Group>
        {features().map(
          ({ ToolApp }, index) => ToolApp && <ToolApp key={index} tool={tool} input={input} result={result} />,
        )}
        {structured && <CodeBlock value={result.structuredContent} />}
        {content.map((item, index) => (
          <Content key={index} item={item} />
        ))}
        <Remedy error={failureOf(result)} />
      </Stack>
    </>
  );
}
