import { Alert, Button, Group, SegmentedControl, Stack, Text, Textarea, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { Play, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { Problem } from "../components/Problem";
import { FieldInput } from "../forms/FieldInput";
import { asObject, fieldFault, fieldsOf, jsonOf, parseJson, type Field } from "../forms/fields";
import { useMessages as useFormMessages } from "../forms/messages";
import { useMessages } from "./messages";
import { FILE_TYPES, type Row } from "./rows";
import { runTrial, type Tool } from "./tool";
import { TrialOutcome } from "./TrialOutcome";

function argumentsOf(tool: Tool): Field[] {
  const isFile = (field: Field) =>
    tool.paramsSchema.some((row) => row.name === field.name && FILE_TYPES.includes(row.type));
  return fieldsOf(tool.inputSchema).map((field) => (isFile(field) ? { ...field, kind: "file" } : field));
}

interface Props {
  tool: Tool;
  callable: boolean;
  /** Offers to declare the result's fields as the tool's outputs. */
  onOutputs?: (rows: Row[]) => void;
}

export function Trial({ tool, callable, onOutputs }: Props) {
  const t = useMessages();
  const { notJson } = useFormMessages();
  const fields = argumentsOf(tool);
  const [texts, setTexts] = useState(new Map<string, string>());
  /** The arguments as JSON, while they are edited that way. */
  const [raw, setRaw] = useState<string>();
  const [checked, setChecked] = useState(false);
  const textOf = (field: Field) => texts.get(field.name) ?? "";
  const members = fields
    .filter(textOf)
    .map((field) => `  ${JSON.stringify(field.name)}: ${jsonOf(field, textOf(field))}`);
  const json = raw ?? `{\n${members.join(",\n")}\n}`;
  const valid =
    raw === undefined ? !fields.some((field) => fieldFault(field, textOf(field))) : parseJson(raw) !== undefined;

  const trial = useMutation({ mutationFn: (text: string) => runTrial(tool, text) });
  return (
    <Stack>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          setChecked(true);
          if (valid) trial.mutate(json);
        }}
      >
        <Stack>
          <Group justify="space-between">
            <Title order={3}>{t.arguments}</Title>
            <SegmentedControl
              size="xs"
              value={raw === undefined ? "form" : "json"}
              data={[
                { value: "form", label: t.form },
                { value: "json", label: "JSON" },
              ]}
              onChange={(mode) => setRaw(mode === "json" ? json : undefined)}
            />
          </Group>
          {raw !== undefined ? (
            <Textarea
              aria-label={t.arguments}
              className="code-input"
              autosize
              minRows={5}
              maxRows={20}
              spellCheck={false}
              value={raw}
              error={checked && !valid && notJson}
              onChange={(event) => setRaw(event.currentTarget.value)}
            />
          ) : fields.length ? (
            fields.map((field) => (
              <FieldInput
                key={field.name}
                field={field}
                text={textOf(field)}
                showFault={checked}
                onChange={(text) => setTexts((all) => new Map(all).set(field.name, text))}
              />
            ))
          ) : (
            <Text size="sm" c="dimmed">
              {t.noInputs}
            </Text>
          )}
          {tool.effect.kind === "write" && (
            <Alert color="orange" p="xs" icon={<TriangleAlert size={16} />}>
              {t.writesForReal}
            </Alert>
          )}
          {!callable && (
            <Alert color="gray" p="xs">
              {t.cannotRun}
            </Alert>
          )}
          <Button
            disabled={!callable}
            type="submit"
            w="fit-content"
            leftSection={<Play size={16} />}
            loading={trial.isPending}
          >
            {t.run}
          </Button>
        </Stack>
      </form>
      <Problem error={trial.error} />
      {trial.data && (
        <TrialOutcome
          tool={tool}
          input={asObject(parseJson(trial.variables))}
          outcome={trial.data}
          onOutputs={onOutputs}
        />
      )}
    </Stack>
  );
}
