import { Badge, Stack, Text } from "@mantine/core";
import { ChevronRight, Wrench } from "lucide-react";
import { useState } from "react";
import { CodeBlock } from "../components/CodeBlock";
import { Remedy } from "../components/Remedy";
import { Approval } from "./Approval";
import classes from "./chat.module.css";
import type { Call } from "./entries";
import { useMessages } from "./messages";

const COLOURS = { running: "blue", succeeded: "brand", failed: "red", stopped: "gray" };

export function ToolCall({ call }: { call: Call }) {
  const t = useMessages();
  const [answered, setAnswered] = useState(false);
  if (call.approvalId && call.state === "running" && !answered) {
    return <Approval id={call.approvalId} onAnswered={() => setAnswered(true)} />;
  }
  return (
    <details className={classes.call} aria-label={call.tool}>
      <summary>
        <Wrench size={15} />
        <Text span size="sm" ff="monospace" truncate flex={1}>
          {call.tool}
        </Text>
        <Badge color={COLOURS[call.state]}>{t.callStates[call.state]}</Badge>
        <ChevronRight size={15} className={classes.chevron} />
      </summary>
      <Stack gap={6} p="sm" pt={0}>
        <Text size="xs" c="dimmed">
          {t.arguments}
        </Text>
        <CodeBlock value={call.arguments} label={t.arguments} />
        {call.result !== undefined && (
          <>
            <Text size="xs" c="dimmed">
              {t.result}
            </Text>
            <CodeBlock value={call.result} label={t.result} />
            {call.state === "failed" && <Remedy error={JSON.stringify(call.result)} />}
          </>
        )}
      </Stack>
    </details>
  );
}
