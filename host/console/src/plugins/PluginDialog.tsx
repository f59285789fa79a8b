import {
  Alert,
  Checkbox,
  Group,
  Input,
  NumberInput,
  SegmentedControl,
  TagsInput,
  Textarea,
  TextInput,
} from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body } from "../api/client";
import { useWords } from "../components/messages";
import { CredentialFields } from "../credentials/CredentialFields";
import { isEmpty } from "../forms/changes";
import { EntryRows } from "../forms/EntryRows";
import { FormDialog } from "../forms/FormDialog";
import { IconPicker } from "../forms/IconPicker";
import { draftOf, entryLists, isComplete, movesSecrets, originOf, requestOf, type Draft } from "./draft";
import { useMessages } from "./messages";
import { unchanged, type Plugin } from "./plugin";

const CONNECTIONS = ["http", "mcp", "stdio"] as const;
const SORT_LIMIT = 1_000_000_000;

/** Edits `plugin`, or creates one. */
export function PluginDialog({ plugin, onClose }: { plugin?: Plugin; onClose: () => void }) {
  const t = useMessages();
  const words = useWords();
  const [, navigate] = useLocation();
  const [draft, setDraft] = useState(() => draftOf(plugin));
  const [checked, setChecked] = useState(false);
  const update = (change: Partial<Draft>) => setDraft((current) => ({ ...current, ...change }));
  const text = (key: "name" | "description" | "url" | "command" | "args") => ({
    value: draft[key],
    onChange: (event: { currentTarget: { value: string } }) => update({ [key]: event.currentTarget.value }),
  });
  const required = (key: Parameters<typeof text>[0]) => ({
    ...text(key),
    required: true,
    error: checked && !draft[key].trim() && words.required,
  });

  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => {
      const fields = requestOf(draft, plugin);
      if (!plugin) {
        const created = await body(api.POST("/api/v1/plugins", { body: fields }));
        navigate(`/plugins/${created.id ?? ""}`);
      } else if (!isEmpty(fields)) {
        await api.PATCH("/api/v1/plugins/{id}", { params: unchanged(plugin), body: fields });
        notifications.show({ message: words.saved });
      }
    },
  });
  const submit = () => {
    setChecked(true);
    if (isComplete(draft)) mutate(undefined, { onSuccess: onClose });
  };

  const lists = {
    headers: { label: t.headers, addLabel: t.addHeader, description: t.headersHint },
    query: { label: t.query, addLabel: t.addQuery },
    oauth: { label: t.oauth, addLabel: t.addOauth, description: t.oauthHint },
    env: { label: t.env, addLabel: t.addEnv },
  };
  const isHttp = draft.connection === "http";
  return (
    <FormDialog
      title={plugin ? `${t.editPlugin} · ${t.connections[draft.connection]}` : t.newPlugin}
      submitLabel={plugin ? words.save : words.create}
      pending={isPending}
      error={error}
      onSubmit={submit}
      onClose={onClose}
    >
      {!plugin && (
        <Input.Wrapper label={words.type} labelElement="div">
          <SegmentedControl
            fullWidth
            mt={4}
            aria-label={words.type}
            value={draft.connection}
            data={CONNECTIONS.map((value) => ({ value, label: t.connections[value] }))}
            onChange={(connection) => update({ connection })}
          />
        </Input.Wrapper>
      )}
      <Group gap="xs" align="flex-start" wrap="nowrap">
        <IconPicker value={draft.icon} name={draft.name} onChange={(icon) => update({ icon })} />
        <TextInput flex={1} label={words.name} data-autofocus {...required("name")} />
        <NumberInput
          w={96}
          label={t.sortOrder}
          allowDecimal={false}
          min={-SORT_LIMIT}
          max={SORT_LIMIT}
          value={draft.sortOrder}
          onChange={(sortOrder) => update({ sortOrder })}
        />
      </Group>
      <Textarea label={words.description} autosize minRows={2} maxRows={6} {...required("description")} />
      {draft.connection === "stdio" ? (
        <>
          <TextInput label={t.command} description={t.commandHint} placeholder="npx" {...required("command")} />
          <Textarea
            label={t.args}
            description={t.argsHint}
            autosize
            minRows={2}
            className="code-input"
            {...text("args")}
          />
        </>
      ) : (
        <div>
          <TextInput
            type="url"
            label={isHttp ? t.baseUrl : t.serverUrl}
            placeholder={isHttp ? "https://api.example.com/v1" : "https://example.com/mcp"}
            {...required("url")}
            error={checked && !originOf(draft.url) && t.badUrl}
          />
          {movesSecrets(draft, plugin) && (
            <Alert color="orange" p="xs" mt="xs">
              {t.movesSecrets}
            </Alert>
          )}
          <Checkbox
            mt="xs"
            size="xs"
            label={t.privateNetwork}
            checked={draft.privateNetwork}
            onChange={(event) => update({ privateNetwork: event.currentTarget.checked })}
          />
        </div>
      )}
      {draft.connection !== "stdio" && (
        <CredentialFields value={draft.credential} onChange={(credential) => update({ credential })} />
      )}
      {entryLists(draft).map((list) => (
        <EntryRows
          key={list}
          {...lists[list]}
          entries={draft[list]}
          showFaults={checked}
          onChange={(entries) => update({ [list]: entries })}
        />
      ))}
      {draft.connection !== "stdio" && (
        <TagsInput
          label={t.otherOrigins}
          description={t.otherOriginsHint}
          value={draft.otherOrigins}
          onChange={(origins) =>
            update({ otherOrigins: [...new Set(origins.map((origin) => originOf(origin) ?? origin))] })
          }
        />
      )}
    </FormDialog>
  );
}
