import { Badge, Group, Input, NativeSelect, Stack, Text, Textarea, TextInput } from "@mantine/core";
import { useWords } from "../components/messages";
import { IconPicker } from "../forms/IconPicker";
import type { Draft } from "./draft";
import { useMessages } from "./messages";
import { withPathRows } from "./rows";

interface Props {
  draft: Draft;
  showFaults: boolean;
  /** Without it, the section is read-only. */
  update?: (change: Partial<Draft>) => void;
}

function useInputs({ draft, showFaults, update }: Props) {
  const words = useWords();
  const optional = (key: Exclude<keyof Draft, "icon" | `${string}Schema`>) => ({
    value: draft[key],
    onChange: (event: { currentTarget: { value: string } }) => update?.({ [key]: event.currentTarget.value }),
  });
  const required = (key: "name" | "description" | "path") => ({
    ...optional(key),
    required: true,
    error: showFaults && !draft[key].trim() && words.required,
  });
  return { optional, required };
}

export function Basics(props: Props) {
  const { draft, update } = props;
  const t = useMessages();
  const words = useWords();
  const { optional, required } = useInputs(props);
  if (!update) {
    return (
      <Text size="sm" style={{ whiteSpace: "pre-wrap" }}>
        {draft.description}
      </Text>
    );
  }
  return (
    <Stack>
      <Group gap="xs" align="flex-start">
        <IconPicker
          value={draft.icon ?? "wrench"}
          name={draft.title || draft.name}
          onChange={(icon) => update({ icon })}
        />
        <TextInput flex="1 1 200px" label={words.name} placeholder="get_room" {...required("name")} />
        <TextInput flex="1 1 200px" label={t.title} {...optional("title")} />
      </Group>
      <Textarea
        label={words.description}
        description={t.descriptionHint}
        autosize
        minRows={2}
        maxRows={10}
        {...required("description")}
      />
    </Stack>
  );
}

export function RequestLine(props: Props & { baseUrl: string }) {
  const { draft, update } = props;
  const t = useMessages();
  const { optional, required } = useInputs(props);
  const base = props.baseUrl.replace(/\/?(\?.*)?$/, "");
  if (!update) {
    return (
      <Group gap="xs" wrap="nowrap">
        <Badge flex="none">{draft.method}</Badge>
        <Text size="sm" ff="monospace" miw={0}>
          {base + draft.path}
        </Text>
      </Group>
    );
  }
  const prefixed = (input: React.ReactNode) => (
    <div className="prefixed-input">
      <span title={base}>{base}</span>
      {input}
    </div>
  );
  const effects = [
    { value: "", label: t.defaultEffect },
    ...Object.entries(t.effects).map(([value, label]) => ({ value, label })),
  ];
  return (
    <Stack>
      <Group gap="xs" align="flex-start">
        <NativeSelect
          w={110}
          label={t.method}
          data={["GET", "POST", "PUT", "PATCH", "DELETE"]}
          {...optional("method")}
        />
        <Stack gap={5} flex="1 1 320px" miw={0}>
          <TextInput
            label={t.path}
            placeholder="/rooms/{id}"
            inputContainer={prefixed}
            {...required("path")}
            onChange={({ currentTarget: { value: path } }) =>
              update({ path, paramsSchema: withPathRows(draft.paramsSchema, draft.path, path) })
            }
          />
          <Input.Description>{t.pathHint}</Input.Description>
        </Stack>
      </Group>
      <Group gap="xs">
        <NativeSelect flex="0 1 300px" label={t.effect} data={effects} {...optional("effect")} />
        {draft.method !== "GET" && (
          <NativeSelect
            flex="0 1 200px"
            label={t.encoding}
            data={[{ value: "", label: t.automatic }, "json", "form", "multipart", "raw"]}
            {...optional("bodyEncoding")}
          />
        )}
      </Group>
    </Stack>
  );
}
