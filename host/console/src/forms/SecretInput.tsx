import { Button, Group, PasswordInput, Text } from "@mantine/core";
import { Lock } from "lucide-react";
import { useMessages } from "./messages";

/** Undefined keeps the stored secret, null clears it and a string replaces it, as in the API. */
export type SecretEdit = string | null | undefined;

interface Props {
  name: string;
  isSet: boolean;
  value: SecretEdit;
  error?: string;
  onChange: (value: SecretEdit) => void;
}

/** The host never sends a secret back, so there is no mask here that could be saved by mistake. */
export function SecretInput({ name, isSet, value, error, onChange }: Props) {
  const t = useMessages();
  const action = (label: string, next: SecretEdit, color?: string) => (
    <Button
      size="compact-sm"
      variant="subtle"
      flex="none"
      color={color}
      aria-label={`${label} ${name}`}
      onClick={() => onChange(next)}
    >
      {label}
    </Button>
  );
  return (
    <Group gap={4} wrap="nowrap" mih={36}>
      {!isSet || typeof value === "string" ? (
        <PasswordInput
          flex={1}
          aria-label={name}
          placeholder={isSet ? t.newValue : t.value}
          autoComplete="new-password"
          autoFocus={isSet}
          value={value ?? ""}
          error={error}
          onChange={(event) => onChange(event.currentTarget.value || (isSet ? "" : undefined))}
        />
      ) : (
        <Group
          gap={6}
          flex={1}
          h={36}
          px="sm"
          wrap="nowrap"
          miw={0}
          bdrs="md"
          bg="var(--sunken)"
          c={value === null ? "var(--mantine-color-error)" : "dimmed"}
        >
          <Lock size={14} />
          <Text size="sm" truncate>
            {value === null ? t.cleared : t.kept}
          </Text>
        </Group>
      )}
      {isSet && (value === undefined ? action(t.replace, "") : action(t.keep, undefined))}
      {isSet && value === undefined && action(t.clear, null, "red")}
    </Group>
  );
}
