import { ActionIcon, Box, Code, CopyButton } from "@mantine/core";
import { Check, Copy } from "lucide-react";
import { useWords } from "./messages";

/** Shows a string as it is, and any other value as JSON. */
export function CodeBlock({ value, label }: { value: unknown; label?: string }) {
  const words = useWords();
  const text = typeof value === "string" ? value : JSON.stringify(value ?? null, null, 2);
  return (
    <Box pos="relative" role="group" aria-label={label}>
      <Code
        block
        tabIndex={0}
        mah={360}
        pr={40}
        bg="var(--sunken)"
        style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}
      >
        {text}
      </Code>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <ActionIcon
            pos="absolute"
            top={5}
            right={5}
            variant="subtle"
            color="gray"
            onClick={copy}
            aria-label={copied ? words.copied : words.copy}
          >
            {copied ? <Check size={14} /> : <Copy size={14} />}
          </ActionIcon>
        )}
      </CopyButton>
    </Box>
  );
}
