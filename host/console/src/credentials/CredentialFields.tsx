import { Group, SegmentedControl, Stack, Switch, Text, TextInput } from "@mantine/core";
import type { Schema } from "../api/client";
import { useMessages } from "./messages";

type Declaration = Schema["CredentialDeclaration"];

interface Props {
  value: Declaration | null;
  onChange: (value: Declaration | null) => void;
}

/** The part of a plugin's dialog that makes its credential personal. */
export function CredentialFields({ value, onChange }: Props) {
  const t = useMessages();
  const input = (declared: Declaration, key: Exclude<keyof Declaration, "kind" | "origin">, placeholder?: string) => (
    <TextInput
      flex="1 1 200px"
      label={t[key]}
      placeholder={placeholder}
      value={declared[key] ?? ""}
      onChange={(event) => onChange({ ...declared, [key]: event.currentTarget.value || undefined })}
    />
  );
  return (
    <Stack gap="xs">
      <Switch
        label={t.personal}
        description={t.personalHint}
        checked={!!value}
        onChange={(event) => onChange(event.currentTarget.checked ? { kind: "apiKey" } : null)}
      />
      {value && (
        <>
          <SegmentedControl
            aria-label={t.kind}
            value={value.kind}
            data={[
              { value: "apiKey", label: t.apiKey },
              { value: "oauth", label: "OAuth" },
            ]}
            onChange={(kind) => onChange({ kind, description: value.description })}
          />
          <Group gap="xs">
            {value.kind === "oauth" ? (
              <>
                {input(value, "authorizationUrl")}
                {input(value, "tokenUrl")}
                <Text size="xs" c="dimmed" w="100%">
                  {t.urlsHint}
                </Text>
              </>
            ) : (
              <>
                {!value.query && input(value, "header", "Authorization")}
                {!value.query && input(value, "prefix", value.header ? undefined : "Bearer ")}
                {!value.header && !value.prefix && input(value, "query")}
              </>
            )}
          </Group>
          <Group>{input(value, "description")}</Group>
        </>
      )}
    </Stack>
  );
}
