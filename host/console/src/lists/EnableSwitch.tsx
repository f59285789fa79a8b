import { Switch } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useErrorToast } from "../components/Problem";
import { useManages } from "../session/me";
import { useMessages } from "./messages";

interface Props {
  name: string;
  enabled: boolean;
  save: (enabled: boolean) => Promise<unknown>;
}

/** Moves at once, and back again if the host refuses. */
export function EnableSwitch({ name, enabled, save }: Props) {
  const { mutate, isPending, variables } = useMutation({
    mutationFn: save,
    onError: useErrorToast(),
    scope: { id: "switch" },
  });
  return (
    <Switch
      aria-label={useMessages().enable(name)}
      disabled={!useManages()}
      checked={isPending ? variables : enabled}
      onChange={(event) => mutate(event.currentTarget.checked)}
    />
  );
}
