import { Checkbox, NativeSelect, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, type Schema } from "../api/client";
import { CodeBlock } from "../components/CodeBlock";
import { FormDialog } from "../forms/FormDialog";
import { useMessages as useSessionMessages } from "../session/messages";
import { useMessages } from "./messages";

const ROLES = ["readonly", "user", "administrator"] as const;
const DAYS = [1, 7, 30, 90, 365];

export function IssueDialog({ onClose }: { onClose: () => void }) {
  const [t, { roles }] = [useMessages(), useSessionMessages()];
  const [user, setUser] = useState("");
  const [role, setRole] = useState<Schema["Role"]>("user");
  const [readonly, setReadonly] = useState(false);
  const [scope, setScope] = useState("");
  const [days, setDays] = useState(90);
  const administrator = role === "administrator";
  const limits = administrator ? { readonly } : { scope: scope.match(/[^\s,，]+/g) };
  const request = { user: user.trim(), role, expiresInSeconds: days * 86_400, ...limits };
  const { mutate, isPending, error, data } = useMutation({
    mutationFn: () => body(api.POST("/api/v1/tokens", { body: request })),
    // The token must not outlast the dialog.
    gcTime: 0,
  });
  const shared = { pending: isPending, error, onClose };
  if (data) {
    return (
      <FormDialog {...shared} final title={t.issued(data.user)} submitLabel={t.done} onSubmit={onClose}>
        <Text size="sm">{t.shownOnce}</Text>
        <CodeBlock value={data.token} label={t.token} />
      </FormDialog>
    );
  }
  return (
    <FormDialog {...shared} title={t.newToken} submitLabel={t.issue} incomplete={!request.user} onSubmit={mutate}>
      <TextInput
        label={t.user}
        description={t.userHint}
        required
        data-autofocus
        value={user}
        onChange={(event) => setUser(event.currentTarget.value)}
      />
      <NativeSelect
        label={t.role}
        description={t.roleHints[role]}
        value={role}
        data={ROLES.map((value) => ({ value, label: roles[value] }))}
        onChange={(event) => setRole(event.currentTarget.value as Schema["Role"])}
      />
      {administrator ? (
        <Checkbox
          label={t.readonly}
          checked={readonly}
          onChange={(event) => setReadonly(event.currentTarget.checked)}
        />
      ) : (
        <TextInput
          label={t.scope}
          description={t.scopeHint}
          value={scope}
          onChange={(event) => setScope(event.currentTarget.value)}
        />
      )}
      <NativeSelect
        label={t.lifetime}
        value={days}
        data={DAYS.map((count) => ({ value: String(count), label: t.days(count) }))}
        onChange={(event) => setDays(Number(event.currentTarget.value))}
      />
    </FormDialog>
  );
}
