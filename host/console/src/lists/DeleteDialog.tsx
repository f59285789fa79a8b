import { Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { useWords } from "../components/messages";
import { useErrorToast } from "../components/Problem";
import { ActionDialog } from "../forms/ActionDialog";
import { useMessages } from "./messages";

function Undo({ name, restore, toast }: { name: string; restore: () => Promise<unknown>; toast: string }) {
  const { mutate, isPending } = useMutation({
    mutationFn: restore,
    onSuccess: () => notifications.hide(toast),
    onError: useErrorToast(),
  });
  return (
    <Group justify="space-between" wrap="nowrap">
      {useMessages().deleted(name)}
      <Button size="compact-sm" variant="light" flex="none" loading={isPending} onClick={() => mutate()}>
        {useWords().undo}
      </Button>
    </Group>
  );
}

interface Props {
  name: string;
  consequence: string;
  remove: () => Promise<unknown>;
  restore: () => Promise<unknown>;
  onClose: () => void;
}

export function DeleteDialog({ name, consequence, remove, restore, onClose }: Props) {
  const action = async () => {
    await remove();
    const id = `deleted ${Date.now()}`;
    notifications.show({ id, autoClose: 20_000, message: <Undo name={name} restore={restore} toast={id} /> });
  };
  return (
    <ActionDialog
      danger
      title={useMessages().confirmDelete(name)}
      submitLabel={useWords().delete}
      action={action}
      onClose={onClose}
    >
      <Text size="sm">{consequence}</Text>
    </ActionDialog>
  );
}
