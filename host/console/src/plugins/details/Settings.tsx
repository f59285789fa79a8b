import { Button, Fieldset, Input, Stack } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, type Schema } from "../../api/client";
import { Loaded } from "../../components/Loaded";
import { useWords } from "../../components/messages";
import { Panel } from "../../components/Panel";
import { Problem } from "../../components/Problem";
import { FieldInput } from "../../forms/FieldInput";
import { fieldFault, fieldsOf, jsonOf, parseJson, textOf, type Field } from "../../forms/fields";
import { SecretInput, type SecretEdit } from "../../forms/SecretInput";
import { useManages } from "../../session/me";
import { about, type Plugin } from "../plugin";
import { useMessages } from "./messages";

export function Settings({ plugin, declared }: { plugin: Plugin; declared: Schema["Settings"] }) {
  const t = useMessages();
  const words = useWords();
  const manages = useManages();
  const fields = fieldsOf(declared.schema);
  const read = () => body(api.GET("/api/v1/plugins/{id}/settings", { params: about(plugin) }));
  const stored = useQuery({ queryKey: ["settings", plugin.id], queryFn: read });
  const [edits, setEdits] = useState(new Map<string, SecretEdit>());
  const [checked, setChecked] = useState(false);
  const edit = (field: Field) => (value: SecretEdit) => setEdits(new Map(edits).set(field.name, value));
  const isSecret = (field: Field) => Object.hasOwn(declared.secrets, field.name);
  const edited = fields.filter((field) => edits.get(field.name) !== undefined);
  const isBlankSecret = (field: Field) => isSecret(field) && edits.get(field.name)?.trim() === "";

  const save = useMutation({
    mutationFn: async () => {
      const values = edited.map((field) => {
        const text = edits.get(field.name);
        return [field.name, text ? (isSecret(field) ? text : parseJson(jsonOf(field, text))) : null] as const;
      });
      // The host replaces settings whole, so the rest are read afresh rather than taken from this form.
      await api.PUT("/api/v1/plugins/{id}/settings", {
        params: about(plugin),
        body: { ...(await read()), ...Object.fromEntries(values) },
      });
    },
  });
  const submit = () => {
    setChecked(true);
    if (
      edited.some((field) => (isSecret(field) ? isBlankSecret(field) : fieldFault(field, edits.get(field.name) ?? "")))
    )
      return;
    const onSuccess = () => {
      setEdits(new Map());
      setChecked(false);
      notifications.show({ message: words.saved });
    };
    save.mutate(undefined, { onSuccess });
  };

  const input = (field: Field, value: unknown) =>
    isSecret(field) ? (
      <Input.Wrapper key={field.name} label={field.name} labelElement="div" description={field.description}>
        <Stack mt={5}>
          <SecretInput
            name={field.name}
            isSet={!!declared.secrets[field.name]}
            value={edits.get(field.name)}
            error={checked && isBlankSecret(field) ? words.required : undefined}
            onChange={edit(field)}
          />
        </Stack>
      </Input.Wrapper>
    ) : (
      <FieldInput
        key={field.name}
        field={field}
        text={edits.get(field.name) ?? textOf(field, value)}
        showFault={checked}
        onChange={edit(field)}
      />
    );
  return (
    <Panel title={t.tabs.settings} description={t.settingsHint}>
      <Loaded query={stored}>
        {(values) => (
          <form
            onSubmit={(event) => {
              event.preventDefault();
              submit();
            }}
          >
            <Fieldset variant="unstyled" disabled={!manages}>
              <Stack maw={640}>
                {fields.map((field) => input(field, values[field.name]))}
                <Stack className="sticky-actions">
                  <Problem error={save.error} />
                  {manages && (
                    <Button type="submit" w="fit-content" disabled={!edited.length} loading={save.isPending}>
                      {words.save}
                    </Button>
                  )}
                </Stack>
              </Stack>
            </Fieldset>
          </form>
        )}
      </Loaded>
    </Panel>
  );
}
