import { ActionIcon, Box, Button, Group, Input, Stack, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useWords } from "../components/messages";
import { entryFault, type Entry } from "./entries";
import { useMessages } from "./messages";
import { SecretInput } from "./SecretInput";

interface Props {
  label: string;
  description?: string;
  addLabel: string;
  entries: Entry[];
  showFaults: boolean;
  onChange: (entries: Entry[]) => void;
}

export function EntryRows({ label, description, addLabel, entries, showFaults, onChange }: Props) {
  const t = useMessages();
  const words = useWords();
  const row = (entry: Entry, index: number) => {
    const { name, stored, edit } = entry;
    if (stored?.secret === false && edit === null) return null;
    const update = (change: Partial<Entry>) => onChange(entries.with(index, { ...entry, ...change }));
    const fault = showFaults ? entryFault(entry, entries) : undefined;
    const valueError = fault === "value" ? words.required : undefined;
    return (
      <Group key={index} gap="xs" align="flex-start">
        <TextInput
          flex="1 1 140px"
          aria-label={`${label}: ${words.name}`}
          placeholder={words.name}
          value={name}
          readOnly={!!stored}
          autoFocus={!stored}
          error={fault === "name" ? words.required : fault === "repeated" && t.repeated}
          onChange={(event) => update({ name: event.currentTarget.value })}
        />
        <Group flex="3 1 240px" gap={4} wrap="nowrap" align="flex-start" miw={0}>
          <Box flex={1} miw={0}>
            {stored?.secret === false ? (
              <TextInput
                aria-label={name}
                value={edit ?? stored.value}
                error={valueError}
                onChange={(event) => update({ edit: event.currentTarget.value })}
              />
            ) : (
              <SecretInput
                name={name || t.value}
                isSet={!!stored}
                value={edit}
                error={valueError}
                onChange={(next) => update({ edit: next })}
              />
            )}
          </Box>
          {!stored?.secret && (
            <ActionIcon
              size={36}
              variant="subtle"
              color="gray"
              aria-label={`${t.remove} ${name}`}
              onClick={() => (stored ? update({ edit: null }) : onChange(entries.toSpliced(index, 1)))}
            >
              <X size={16} />
            </ActionIcon>
          )}
        </Group>
      </Group>
    );
  };
  return (
    <Input.Wrapper label={label} labelElement="div" description={description}>
      <Stack gap="xs" mt={6}>
        {entries.map(row)}
        <Button
          size="compact-sm"
          variant="subtle"
          w="fit-content"
          leftSection={<Plus size={14} />}
          onClick={() => onChange([...entries, { name: "", edit: undefined }])}
        >
          {addLabel}
        </Button>
      </Stack>
    </Input.Wrapper>
  );
}
