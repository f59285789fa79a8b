import { Button, Group, Loader, Stack } from "@mantine/core";
import { MessagesSquare } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { CurrentConversation } from "../apps";
import { Empty } from "../components/Empty";
import { useAgent } from "./agent";
import { AppContexts } from "./AppContexts";
import classes from "./chat.module.css";
import { Composer } from "./Composer";
import type { Entry } from "./entries";
import { EntryView } from "./EntryView";
import { useMessages } from "./messages";
import { useTurns } from "./useTurns";

/** How near the end the reader must be for new text to keep them there. */
const FOLLOW_PIXELS = 48;

function useFollowing() {
  const [viewport, following] = [useRef<HTMLDivElement>(null), useRef(true)];
  useEffect(() => {
    const element = viewport.current as HTMLDivElement;
    const observer = new ResizeObserver(() => {
      if (following.current) element.scrollTop = element.scrollHeight;
    });
    let previous = 0;
    element.onscroll = () => {
      // Text may arrive between a scroll to the end and its event, so only a move upwards lets go.
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < FOLLOW_PIXELS;
      following.current = atEnd || (following.current && element.scrollTop >= previous);
      previous = element.scrollTop;
    };
    // The viewport shrinks when the composer grows.
    for (const observed of [element, element.firstElementChild as Element]) observer.observe(observed);
    return () => observer.disconnect();
  }, [viewport, following]);
  return { viewport, following };
}

function Welcome({ onPick }: { onPick: (chip: string) => void }) {
  const t = useMessages();
  const chips = useAgent<{ items: string[] }>("chips?surface=main-chat").data?.items ?? [];
  return (
    <Empty icon={MessagesSquare} title={t.welcome} hint={t.welcomeHint}>
      <Group justify="center" gap="xs" mt="sm" maw="100%">
        {chips.map((chip) => (
          <Button
            key={chip}
            variant="default"
            radius="xl"
            fw={400}
            maw="100%"
            title={chip}
            onClick={() => onPick(chip)}
          >
            {chip}
          </Button>
        ))}
      </Group>
    </Empty>
  );
}

interface Props {
  id: string;
  earlier: Entry[];
  /** Takes the place of the composer while there is no model. */
  blocker?: ReactNode;
  /** An app that belongs to this conversation. */
  beside?: ReactNode;
  onSend: () => void;
}

export function Thread({ id, earlier, blocker, beside, onSend }: Props) {
  const t = useMessages();
  const { entries, running, contexts, inform, send, stop } = useTurns(id, earlier);
  const { viewport, following } = useFollowing();
  const say = (message: string) => {
    following.current = true;
    onSend();
    send(message);
  };
  const asked = entries.findLast((entry) => entry.kind === "user");
  const retry = asked?.kind === "user" && entries.at(-1)?.kind === "error" ? () => say(asked.text) : undefined;
  const waitsForUser = entries.some((entry) => entry.kind === "call" && entry.state === "running" && entry.approvalId);
  return (
    <CurrentConversation value={{ busy: running || Boolean(blocker), say, inform }}>
      <div className={classes.thread}>
        <div ref={viewport} className={classes.viewport}>
          <Stack className={classes.column} gap="sm">
            {entries.length === 0 && !blocker && <Welcome onPick={say} />}
            <Stack role="log" aria-label={t.conversation} gap="sm">
              {entries.map((entry, index) => (
                <EntryView key={index} entry={entry} onRetry={index === entries.length - 1 ? retry : undefined} />
              ))}
            </Stack>
            {running && !waitsForUser && <Loader type="dots" size="sm" role="status" aria-label={t.working} />}
            {blocker}
          </Stack>
        </div>
        {!blocker && (
          <div className={classes.column}>
            <AppContexts contexts={contexts} onRemove={inform} />
            <Composer running={running} onSend={say} onStop={stop} />
          </div>
        )}
      </div>
      {beside}
    </CurrentConversation>
  );
}
