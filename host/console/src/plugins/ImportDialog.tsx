import { Alert, Button, Code, FileInput, List, Spoiler, Text, Textarea, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, body, type Schema } from "../api/client";
import { useWords } from "../components/messages";
import { entriesPatch, entryFault, type Entry } from "../forms/entries";
import { EntryRows } from "../forms/EntryRows";
import { readAsText } from "../forms/files";
import { FormDialog } from "../forms/FormDialog";
import { useMessages } from "./messages";
import { OperationPicker, selectorOf } from "./OperationPicker";

/** Quoted as a JSON string, this stays within the 64 MiB that the host reads. */
const MAX_FILE_BYTES = 48 << 20;

/** Two steps: a description to preview, then the operations to take from it. */
export function ImportDialog({ onClose }: { onClose: () => void }) {
  const t = useMessages();
  const words = useWords();
  const [, navigate] = useLocation();
  const [file, setFile] = useState<File | null>(null);
  const [pasted, setPasted] = useState("");
  const [baseUrl, setBaseUrl] = useState("");
  const [headers, setHeaders] = useState<Entry[]>([]);
  const [checked, setChecked] = useState(false);
  const [preview, setPreview] = useState<Schema["OpenApiImportOutcome"]>();
  const [chosen, setChosen] = useState(new Set<string>());

  const { mutate, isPending, error, reset } = useMutation({
    mutationFn: async () => {
      if (file && file.size > MAX_FILE_BYTES) throw new Error(t.fileTooLarge);
      if (preview && !chosen.size) throw new Error(t.selectOne);
      const request = {
        document: file ? await readAsText(file) : pasted,
        baseUrl: baseUrl.trim() || undefined,
        headers: entriesPatch(headers) as Record<string, string> | undefined,
        operations: preview && chosen.size < preview.tools.length ? [...chosen] : undefined,
        preview: !preview,
      };
      const outcome = await body(api.POST("/api/v1/imports/openapi", { body: request }));
      if (preview) {
        navigate(`/plugins/${outcome.id}`);
      } else {
        setPreview(outcome);
        setChosen(new Set(outcome.tools.map(selectorOf)));
      }
    },
  });
  const hasDocument = !!file || !!pasted.trim();
  const submit = () => {
    setChecked(!!preview || !hasDocument);
    if (hasDocument && !headers.some((entry) => entryFault(entry, headers))) mutate();
  };
  const goBack = () => {
    setPreview(undefined);
    setHeaders([]);
    reset();
  };

  return (
    <FormDialog
      title={t.importOpenApi}
      submitLabel={preview ? t.importTools(chosen.size) : t.preview}
      pending={isPending}
      error={error}
      onSubmit={submit}
      onClose={onClose}
    >
      {preview ? (
        <>
          <Button variant="subtle" size="compact-sm" w="fit-content" onClick={goBack}>
            ← {t.back}
          </Button>
          <Text size="sm">
            {t.sendsTo} <Code>{preview.url}</Code>
          </Text>
          <OperationPicker operations={preview.tools} chosen={chosen} onChange={setChosen} />
          {preview.skipped.length > 0 && (
            <Spoiler
              maxHeight={0}
              showLabel={t.skipped(preview.skipped.length)}
              hideLabel={words.close}
              styles={{ control: { fontSize: "var(--mantine-font-size-sm)" } }}
            >
              <List size="sm">
                {preview.skipped.map(({ operation, reason }) => (
                  <List.Item key={operation}>
                    <Code>{operation}</Code> {reason}
                  </List.Item>
                ))}
              </List>
            </Spoiler>
          )}
          {preview.notes.length > 0 && (
            <Alert color="blue" style={{ whiteSpace: "pre-line" }}>
              {preview.notes.join("\n")}
            </Alert>
          )}
          <EntryRows
            label={t.headers}
            description={t.headersHint}
            addLabel={t.addHeader}
            entries={headers}
            showFaults={checked}
            onChange={setHeaders}
          />
        </>
      ) : (
        <>
          <FileInput
            label={t.document}
            description={t.documentHint}
            placeholder={t.chooseFile}
            accept=".json,.yaml,.yml"
            clearable
            value={file}
            onChange={setFile}
          />
          {!file && (
            <Textarea
              aria-label={t.paste}
              placeholder={t.paste}
              className="code-input"
              rows={10}
              spellCheck={false}
              data-autofocus
              value={pasted}
              error={checked && !hasDocument && words.required}
              onChange={(event) => setPasted(event.currentTarget.value)}
            />
          )}
          <TextInput
            label={t.baseUrl}
            description={t.baseUrlHint}
            value={baseUrl}
            onChange={(event) => setBaseUrl(event.currentTarget.value)}
          />
        </>
      )}
    </FormDialog>
  );
}
