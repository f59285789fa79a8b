import { Button, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import type { ReactNode } from "react";
import { ActionDialog } from "./ActionDialog";

interface Props {
  label: string;
  /** What it acts on. */
  name: string;
  question: string;
  consequence: string;
  action: () => Promise<unknown>;
  /** Keeps the action from being confirmed yet. */
  incomplete?: boolean;
  onClose?: () => void;
  children?: ReactNode;
}

/** A row's button for an action that cannot simply be undone. */
export function ConfirmButton({ label, name, question, consequence, onClose, children, ...dialog }: Props) {
  const [asking, { open, close }] = useDisclosure(false, { onClose });
  return (
    <>
      <Button size="xs" variant="default" aria-label={`${label} ${name}`} onClick={open}>
        {label}
      </Button>
      {asking && (
        <ActionDialog danger title={question} submitLabel={label} onClose={close} {...dialog}>
          <Text size="sm">{consequence}</Text>
          {children}
        </ActionDialog>
      )}
    </>
  );
}
