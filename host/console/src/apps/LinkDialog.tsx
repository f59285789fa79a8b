import { Button, Code, Group, Modal, Stack, Text } from "@mantine/core";
import { useMessages } from "./messages";

export interface AskedLink {
  url: URL;
  answer: (opened: boolean) => void;
}

/** A link can carry data out of the sandbox, so a person sees the whole of it first. */
export function LinkDialog({ plugin, link }: { plugin: string; link: AskedLink }) {
  const t = useMessages();
  return (
    <Modal opened title={t.openLink} onClose={() => link.answer(false)}>
      <Stack gap="sm">
        <Text size="sm">{t.linkHint(plugin)}</Text>
        <Code block mah={160} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {link.url.href}
        </Code>
        <Group justify="flex-end">
          <Button variant="default" data-autofocus onClick={() => link.answer(false)}>
            {t.cancel}
          </Button>
          <Button component="a" href={link.url.href} target="_blank" rel="noreferrer" onClick={() => link.answer(true)}>
            {t.open}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
