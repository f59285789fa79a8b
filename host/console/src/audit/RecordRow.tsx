import { Anchor, Badge, Modal, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { Schema } from "../api/client";
import { CodeBlock } from "../components/CodeBlock";
import { useWords } from "../components/messages";
import { milliseconds, useMoment } from "../i18n";
import { Row } from "../lists/Row";
import { useMessages } from "./messages";

const COLOURS = { ok: "green", error: "red", denied: "orange", cancelled: "gray", unfinished: "gray" };

export function RecordRow({ record }: { record: Schema["AuditRecord"] }) {
  const [t, words, moment] = [useMessages(), useWords(), useMoment("medium")];
  const [opened, { open, close }] = useDisclosure();
  const { action, count, user, chain, plugin, reason, kind, effect, outcome } = record;
  const facts = [moment(record.timeMs), user ?? t.nobody, plugin, chain.length && t.via(chain.join(" → ")), reason];
  const title = (
    <Anchor component="button" inherit ta="start" onClick={open}>
      {count > 1 ? `${action} × ${count.toLocaleString()}` : action}
    </Anchor>
  );
  return (
    <Row title={title} detail={facts.filter(Boolean).join(" · ")}>
      <Text size="xs" c="dimmed">
        {[t.kinds[kind], effect && t.effects[effect], milliseconds(record.durationMs)].filter(Boolean).join(" · ")}
      </Text>
      <Badge color={COLOURS[outcome]} miw={88}>
        {t.outcomes[outcome]}
      </Badge>
      <Modal
        opened={opened}
        onClose={close}
        title={t.record}
        size={640}
        closeButtonProps={{ "aria-label": words.close }}
      >
        <CodeBlock value={record} />
      </Modal>
    </Row>
  );
}
