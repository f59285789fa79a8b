import { Group, Text } from "@mantine/core";
import { Sparkles } from "lucide-react";
import { lazy, memo, Suspense } from "react";
import { ToolApp } from "../apps";
import { Problem } from "../components/Problem";
import classes from "./chat.module.css";
import type { Entry } from "./entries";
import { useMessages } from "./messages";
import { ToolCall } from "./ToolCall";

const Markdown = lazy(() => import("./Markdown"));

/** Memoised, so that a streamed word renders only the entry that it joins. */
export const EntryView = memo(function EntryView({ entry, onRetry }: { entry: Entry; onRetry?: () => void }) {
  const t = useMessages();
  switch (entry.kind) {
    case "user":
      return (
        <article aria-label={t.you} className={classes.user}>
          {entry.text}
        </article>
      );
    case "assistant":
      return (
        <article aria-label={t.agent}>
          <Suspense>
            <Markdown text={entry.text} />
          </Suspense>
        </article>
      );
    case "skill":
      return (
        <Group gap={8} c="var(--accent)" wrap="nowrap">
          <Sparkles size={15} />
          <Text size="sm" truncate>
            {t.activated(entry.name)}
          </Text>
        </Group>
      );
    case "call":
      return (
        <>
          <ToolCall call={entry} />
          {entry.view && <ToolApp {...entry.view} arguments={entry.arguments as Record<string, unknown>} />}
        </>
      );
    case "ending":
      return (
        <Text size="sm" c="dimmed">
          {t.endings[entry.reason]}
        </Text>
      );
    case "error":
      return <Problem error={entry.error} onRetry={onRetry} />;
  }
});
