import { FileInput, NativeSelect, Textarea, TextInput } from "@mantine/core";
import { fieldFault, shown, type Field } from "./fields";
import { readAsDataUri } from "./files";
import { useMessages } from "./messages";

interface Props {
  field: Field;
  /** Empty for a value that is left out. */
  text: string;
  showFault: boolean;
  onChange: (text: string) => void;
}

export function FieldInput({ field, text, showFault, onChange }: Props) {
  const t = useMessages();
  const fault = showFault ? fieldFault(field, text) : undefined;
  const placeholder = field.fallback === undefined ? "" : t.byDefault(shown(field.fallback));
  const labels = {
    label: field.name,
    description: field.description,
    withAsterisk: field.required,
    error: fault && t[fault],
  };
  const input = {
    ...labels,
    value: text,
    onChange: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  const attach = async (file: File | null) => {
    const data = file && (await readAsDataUri(file)).split(",")[1];
    onChange(file ? JSON.stringify({ name: file.name, mimeType: file.type || undefined, data }) : "");
  };
  switch (field.kind) {
    case "choice": {
      const choices = new Map(field.choices.map((choice) => [JSON.stringify(choice), shown(choice)]));
      const data = [["", placeholder] as const, ...choices].map(([value, label]) => ({ value, label }));
      return <NativeSelect {...input} data={data} />;
    }
    case "file":
      return <FileInput {...labels} clearable placeholder={t.chooseFile} onChange={(file) => void attach(file)} />;
    case "number":
      return <TextInput {...input} inputMode="decimal" placeholder={placeholder} />;
    case "text":
      return <Textarea {...input} autosize maxRows={8} placeholder={placeholder} />;
    case "json":
      return (
        <Textarea
          {...input}
          autosize
          minRows={2}
          maxRows={12}
          spellCheck={false}
          placeholder={placeholder || `JSON: ${field.type}`}
          className="code-input"
        />
      );
  }
}
