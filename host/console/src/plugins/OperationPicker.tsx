import { Checkbox, Code, Divider, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Schema } from "../api/client";
import { useMessages } from "./messages";

type Operation = Schema["ImportedTool"];

const MAX_SHOWN = 100;

/** How an import names this operation. */
export const selectorOf = ({ method, path }: Operation) => `${method} ${path}`;

interface Props {
  operations: Operation[];
  chosen: Set<string>;
  onChange: (chosen: Set<string>) => void;
}

export function OperationPicker({ operations, chosen, onChange }: Props) {
  const t = useMessages();
  const [search, setSearch] = useState("");
  const matching = operations.filter((operation) =>
    `${operation.name} ${selectorOf(operation)}`.toLowerCase().includes(search.toLowerCase()),
  );
  const count = matching.filter((operation) => chosen.has(selectorOf(operation))).length;
  const set = (some: Operation[], on: boolean) => {
    const next = new Set(chosen);
    for (const operation of some) next[on ? "add" : "delete"](selectorOf(operation));
    onChange(next);
  };
  return (
    <Paper withBorder>
      <Group p="xs" justify="space-between">
        <Checkbox
          label={t.selectAll}
          checked={count > 0 && count === matching.length}
          indeterminate={count > 0 && count < matching.length}
          onChange={() => set(matching, count < matching.length)}
        />
        <TextInput
          size="xs"
          aria-label={t.filterOperations}
          placeholder={t.filterOperations}
          value={search}
          onChange={(event) => setSearch(event.currentTarget.value)}
        />
      </Group>
      <Divider />
      <Stack gap="xs" p="xs" mah={260} style={{ overflowY: "auto" }}>
        {matching.slice(0, MAX_SHOWN).map((operation) => (
          <Checkbox
            key={operation.name}
            label={
              <>
                {operation.name} <Code>{selectorOf(operation)}</Code>
              </>
            }
            checked={chosen.has(selectorOf(operation))}
            onChange={(event) => set([operation], event.currentTarget.checked)}
          />
        ))}
        {matching.length > MAX_SHOWN && (
          <Text size="sm" c="dimmed">
            {t.moreOperations(matching.length - MAX_SHOWN)}
          </Text>
        )}
      </Stack>
    </Paper>
  );
}
