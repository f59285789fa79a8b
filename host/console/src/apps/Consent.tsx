import { Button, Code, Group, Modal, Stack, Text } from "@mantine/core";
import { useRef, useState, type ReactNode } from "react";
import { useWords } from "../components/messages";
import { download } from "../forms/files";
import { useLanguage } from "../i18n";
import { useMessages } from "./messages";

/** What a view can do only through its user, since it carries data out of the sandbox or speaks in their name. */
export type Wish = { kind: "link"; url: URL } | { kind: "message"; text: string } | { kind: "download"; files: File[] };

interface Question {
  wish: Wish;
  answer: (agreed: boolean) => void;
}

function shown(wish: Wish, language: string): string {
  if (wish.kind === "link") return wish.url.href;
  if (wish.kind === "message") return wish.text;
  const kilobytes = new Intl.NumberFormat(language, { style: "unit", unit: "kilobyte" });
  return wish.files.map(({ name, size }) => `${name}  (${kilobytes.format(Math.ceil(size / 1000))})`).join("\n");
}

function Dialog({ plugin, wish, answer }: Question & { plugin: string }) {
  const [t, words, language] = [useMessages().consent[wish.kind], useWords(), useLanguage()];
  const agree = () => {
    if (wish.kind === "link") open(wish.url, "_blank", "noreferrer");
    if (wish.kind === "download") for (const file of wish.files) download(file.name, file);
    answer(true);
  };
  return (
    <Modal opened title={t.title} onClose={() => answer(false)}>
      <Stack gap="sm">
        <Text size="sm">{t.hint(plugin)}</Text>
        <Code block mah="50dvh" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {shown(wish, language)}
        </Code>
        <Group justify="flex-end">
          <Button variant="default" data-autofocus onClick={() => answer(false)}>
            {words.cancel}
          </Button>
          <Button onClick={agree}>{t.agree}</Button>
        </Group>
      </Stack>
    </Modal>
  );
}

/** Gives a function that asks the user, and its dialog. */
export function useConsent(plugin: string): [(wish: Wish) => Promise<boolean>, ReactNode] {
  const [question, setQuestion] = useState<Question>();
  const asking = useRef(false);
  async function ask(wish: Wish) {
    // While one wish is shown no other is taken, so a view cannot swap it under the pointer.
    if (asking.current) return false;
    asking.current = true;
    const agreed = await new Promise<boolean>((answer) => setQuestion({ wish, answer }));
    asking.current = false;
    setQuestion(undefined);
    return agreed;
  }
  return [ask, question && <Dialog plugin={plugin} {...question} />];
}
