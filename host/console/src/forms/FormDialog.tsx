import { Button, Group, Modal, Stack } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { useEffect, useState, type ReactNode } from "react";
import { useWords } from "../components/messages";
import { Problem } from "../components/Problem";

interface Props {
  title: string;
  submitLabel: string;
  /** Marks the action as destructive, and makes the dialog small. */
  danger?: boolean;
  /** Keeps it from being submitted yet. */
  incomplete?: boolean;
  /** There is nothing to cancel. */
  final?: boolean;
  pending: boolean;
  error: unknown;
  onSubmit: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** Render it only while it is open, so that nothing typed in it carries over to the next time. */
export function FormDialog(props: Props) {
  const { title, submitLabel, danger, incomplete, final, pending, error, onSubmit, onClose, children } = props;
  const words = useWords();
  const narrow = useMediaQuery("(max-width: 36em)", false, { getInitialValueInEffect: false });
  const [opener] = useState(document.activeElement);
  useEffect(() => () => (opener as HTMLElement | null)?.focus(), [opener]);
  return (
    <Modal
      opened
      title={title}
      size={danger ? "md" : 640}
      fullScreen={narrow && !danger}
      closeOnClickOutside={false}
      closeButtonProps={{ "aria-label": words.close }}
      onClose={onClose}
    >
      <form
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <Stack>
          {children}
          <Stack className="sticky-actions">
            <Problem error={error} />
            <Group justify="flex-end" gap="xs">
              {!final && (
                <Button variant="default" onClick={onClose}>
                  {words.cancel}
                </Button>
              )}
              <Button type="submit" color={danger ? "red.9" : undefined} loading={pending} disabled={incomplete}>
                {submitLabel}
              </Button>
            </Group>
          </Stack>
        </Stack>
      </form>
    </Modal>
  );
}
