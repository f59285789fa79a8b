import { Button, CloseButton, Group, Popover, Text } from "@mantine/core";
import { Paperclip } from "lucide-react";
import type { ModelContext } from "../apps";
import { CodeBlock } from "../components/CodeBlock";
import { useMessages } from "./messages";

interface Props {
  contexts: Record<string, ModelContext>;
  onRemove: (view: string) => void;
}

/** What views will tell the model with the next message, for the user to read or remove. */
export function AppContexts({ contexts, onRemove }: Props) {
  const t = useMessages();
  return (
    <Group gap="xs">
      {Object.entries(contexts).map(([view, { app, text, structuredContent }]) => (
        <Group key={view} gap={2} mb={6} wrap="nowrap" maw="100%">
          <Popover position="top-start" width={340} shadow="md">
            <Popover.Target>
              <Button size="compact-sm" variant="light" fw={400} leftSection={<Paperclip size={14} />}>
                {t.contextFrom(app)}
              </Button>
            </Popover.Target>
            <Popover.Dropdown>
              <Text size="xs" c="dimmed" mb={6}>
                {t.contextHint}
              </Text>
              {text && <CodeBlock value={text} />}
              {structuredContent && <CodeBlock value={structuredContent} />}
            </Popover.Dropdown>
          </Popover>
          <CloseButton size="sm" aria-label={t.removeContext(app)} onClick={() => onRemove(view)} />
        </Group>
      ))}
    </Group>
  );
}
