import { useMutation } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import { FormDialog } from "./FormDialog";

interface Props extends Omit<ComponentProps<typeof FormDialog>, "pending" | "error" | "onSubmit"> {
  action: () => Promise<unknown>;
}

/** A dialog that closes when its action succeeds, and shows why if it fails. */
export function ActionDialog({ action, ...dialog }: Props) {
  const { mutate, isPending, error } = useMutation({ mutationFn: action, onSuccess: dialog.onClose });
  return <FormDialog {...dialog} pending={isPending} error={error} onSubmit={() => mutate()} />;
}
