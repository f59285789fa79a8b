import { NativeSelect, PasswordInput, TextInput } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useState, type ChangeEvent } from "react";
import { api, body } from "../api/client";
import { useWords } from "../components/messages";
import { FormDialog } from "../forms/FormDialog";
import { AGENT } from "./agent";
import { useMessages } from "./messages";

const BLANK = { provider: "anthropic", model: "", baseUrl: "", apiKey: "" };
const params = { path: { id: AGENT } };

export function ModelDialog({ onClose }: { onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const saved = useQuery({
    queryKey: ["agent", "settings"],
    queryFn: () => body(api.GET("/api/v1/plugins/{id}/settings", { params })),
    gcTime: 0,
  });
  const [edits, setEdits] = useState<Partial<typeof BLANK>>({});
  const [submitted, setSubmitted] = useState(false);
  const values = { ...BLANK, ...saved.data, ...edits };
  const needsUrl = values.provider === "openai-compatible";
  const missing = { model: !values.model.trim(), baseUrl: needsUrl && !values.baseUrl.trim() };
  const save = useMutation({
    mutationFn: () => {
      // The request replaces every setting, so the others go back as they came. A key that is left out is kept.
      const typed = (["model", "baseUrl", "apiKey"] as const).map(
        (name) => [name, values[name].trim() || undefined] as const,
      );
      return api.PUT("/api/v1/plugins/{id}/settings", { params, body: { ...values, ...Object.fromEntries(typed) } });
    },
    onSuccess: onClose,
  });
  const field = (name: keyof typeof BLANK) => ({
    value: values[name],
    disabled: !saved.data,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLSelectElement>) =>
      setEdits({ ...edits, [name]: event.target.value }),
  });
  const providers = [
    { value: "anthropic", label: "Anthropic" },
    { value: "openai", label: "OpenAI" },
    { value: "openai-compatible", label: t.compatible },
  ];
  return (
    <FormDialog
      title={t.setUpModel}
      submitLabel={words.save}
      pending={save.isPending}
      error={saved.error ?? save.error}
      onClose={onClose}
      onSubmit={() => {
        setSubmitted(true);
        if (!missing.model && !missing.baseUrl) save.mutate();
      }}
    >
      <NativeSelect label={t.provider} data={providers} {...field("provider")} />
      <TextInput
        label={t.model}
        description={t.modelHint}
        required
        error={submitted && missing.model && words.required}
        {...field("model")}
      />
      <TextInput
        label={t.baseUrl}
        description={needsUrl ? t.baseUrlExample : t.baseUrlHint}
        required={needsUrl}
        error={submitted && missing.baseUrl && words.required}
        {...field("baseUrl")}
      />
      <PasswordInput label={t.apiKey} description={t.apiKeyHint} autoComplete="new-password" {...field("apiKey")} />
    </FormDialog>
  );
}
