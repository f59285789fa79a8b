import { Accordion, Badge, Button, Drawer, Group, Paper, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../api/client";
import { Icon } from "../components/Icon";
import { useWords } from "../components/messages";
import { PageHeader } from "../components/PageHeader";
import { Problem } from "../components/Problem";
import type { Plugin } from "../plugins/plugin";
import { useManages } from "../session/me";
import { isComplete, requestOf } from "./draft";
import { EffectBadge } from "./EffectBadge";
import { HintSwitch } from "./HintSwitch";
import { useMessages } from "./messages";
import type { Row } from "./rows";
import { RowTable } from "./RowTable";
import { Basics, RequestLine } from "./Sections";
import { useEditableTools, NEW, pageOf, unchanged, type Tool } from "./tool";
import { Trial } from "./Trial";
import { useDraft } from "./useDraft";

const SECTIONS = ["basics", "request", "inputs", "outputs"] as const;

/** Edits `tool`, or a new one. A tool that the API cannot change is shown read-only. */
export function ToolEditor({ plugin, tool }: { plugin: Plugin; tool?: Tool }) {
  const t = useMessages();
  const words = useWords();
  const [, navigate] = useLocation();
  const id = plugin.id ?? "";
  const { base, draft, dirty, update, discard } = useDraft(`${id} ${tool?.id ?? NEW}`, tool);
  const [open, setOpen] = useState<string[]>([...SECTIONS]);
  const [checked, setChecked] = useState(false);
  const [trying, setTrying] = useState(false);
  const editable = useEditableTools(plugin);
  const manages = useManages();
  const http = plugin.type === "http";
  const fields = requestOf(draft, base);

  const saving = useMutation({
    mutationFn: () =>
      body(
        base
          ? api.PATCH("/api/v1/plugins/{id}/tools/{tool}", { params: unchanged(base), body: fields })
          : api.POST("/api/v1/plugins/{id}/tools", { params: { path: { id } }, body: fields }),
      ),
  });
  const reset = () => {
    discard();
    setChecked(false);
    saving.reset();
  };
  const save = (then: (saved: Tool) => void) => {
    if (isComplete(fields)) {
      const done = (saved: Tool) => {
        reset();
        then(saved);
      };
      // The bar below shows a failure.
      saving.mutateAsync().then(done, () => undefined);
    } else {
      setChecked(true);
      setOpen([...SECTIONS]);
    }
  };
  const announce = (saved: Tool) => {
    notifications.show({ message: words.saved });
    if (!tool) navigate(pageOf(saved), { replace: true });
  };

  const section = { draft, showFaults: checked, update: editable ? update : undefined };
  const table = (side: "input" | "output", key: "paramsSchema" | "responseSchema") => (
    <RowTable
      side={side}
      http={http}
      path={draft.path}
      rows={draft[key]}
      showFaults={checked && key in fields}
      onChange={editable ? (rows) => update({ [key]: rows }) : undefined}
    />
  );
  const content = {
    basics: <Basics {...section} />,
    request: http && <RequestLine {...section} baseUrl={plugin.url ?? ""} />,
    inputs: table("input", "paramsSchema"),
    outputs: table("output", "responseSchema"),
  };
  const takeOutputs = (responseSchema: Row[]) => {
    update({ responseSchema });
    setOpen([...open, "outputs"]);
    setTrying(false);
  };
  const summary = tool && (
    <Group gap={6}>
      <Text size="xs" ff="monospace" mr={4} miw={0}>
        {tool.wireName}
      </Text>
      <EffectBadge effect={tool.effect} />
      {!tool.enabled && <Badge color="gray">{words.disabled}</Badge>}
    </Group>
  );
  return (
    <div>
      <PageHeader
        title={tool?.title ?? t.newTool}
        description={summary}
        icon={tool && <Icon icon={tool.icon ?? "wrench"} name={tool.title} size={52} />}
      >
        {tool && manages && (
          <Button
            variant={dirty ? "default" : "filled"}
            leftSection={<Play size={16} />}
            onClick={() => (dirty ? save(() => setTrying(true)) : setTrying(true))}
          >
            {dirty ? t.saveAndTry : t.trial}
          </Button>
        )}
      </PageHeader>
      {!editable && manages && (
        <Text size="sm" c="dimmed" mb="md">
          {t.readOnly}
        </Text>
      )}
      {tool?.readOnlyHint && <HintSwitch plugin={plugin} tool={tool} />}
      <Accordion multiple order={2} variant="separated" value={open} onChange={setOpen}>
        {SECTIONS.filter((key) => content[key]).map((key) => (
          <Accordion.Item key={key} value={key} bg="var(--surface)" bd="1px solid var(--line)">
            <Accordion.Control>
              <Text span fw={600}>
                {t[key]}
              </Text>
            </Accordion.Control>
            <Accordion.Panel>{content[key]}</Accordion.Panel>
          </Accordion.Item>
        ))}
      </Accordion>
      {(dirty || !tool) && (
        <Paper withBorder shadow="md" p="sm" mt="md" pos="sticky" bottom={12} style={{ zIndex: 3 }}>
          <Stack gap="xs">
            <Problem error={checked && !isComplete(fields) ? t.incomplete : saving.error} />
            <Group gap="xs">
              <Text size="sm" c="dimmed" flex={1}>
                {dirty && t.unsaved}
              </Text>
              <Button variant="default" disabled={!dirty} onClick={reset}>
                {t.discard}
              </Button>
              <Button loading={saving.isPending} onClick={() => save(announce)}>
                {tool ? words.save : words.create}
              </Button>
            </Group>
          </Stack>
        </Paper>
      )}
      {tool && (
        <Drawer
          keepMounted
          position="right"
          size={640}
          opened={trying}
          title={<b>{`${t.trial}: ${tool.title}`}</b>}
          closeButtonProps={{ "aria-label": words.close }}
          onClose={() => setTrying(false)}
        >
          <Trial
            tool={tool}
            callable={tool.enabled && plugin.status === "active"}
            onOutputs={editable && !tool.responseSchema.length ? takeOutputs : undefined}
          />
        </Drawer>
      )}
    </div>
  );
}
