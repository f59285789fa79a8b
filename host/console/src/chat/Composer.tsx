import { ActionIcon, Textarea } from "@mantine/core";
import { ArrowUp, Square } from "lucide-react";
import { useRef, useState } from "react";
import { useMessages } from "./messages";

interface Props {
  running: boolean;
  onSend: (message: string) => void;
  onStop: () => void;
}

export function Composer({ running, onSend, onStop }: Props) {
  const t = useMessages();
  const [text, setText] = useState("");
  const input = useRef<HTMLTextAreaElement>(null);
  const send = () => {
    if (running || !text.trim()) return;
    onSend(text);
    setText("");
  };
  const button = (
    <ActionIcon
      size="lg"
      radius="xl"
      variant={running ? "default" : "filled"}
      aria-label={running ? t.stop : t.send}
      disabled={!running && !text.trim()}
      onClick={() => {
        (running ? onStop : send)();
        input.current?.focus();
      }}
    >
      {running ? <Square size={13} fill="currentColor" /> : <ArrowUp size={18} />}
    </ActionIcon>
  );
  return (
    <Textarea
      ref={input}
      aria-label={t.message}
      placeholder={t.placeholder}
      size="md"
      autosize
      minRows={2}
      maxRows={8}
      value={text}
      onChange={(event) => setText(event.currentTarget.value)}
      onKeyDown={(event) => {
        // In an input method, Enter picks a candidate.
        if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
        event.preventDefault();
        send();
      }}
      rightSection={button}
      rightSectionWidth={54}
    />
  );
}
