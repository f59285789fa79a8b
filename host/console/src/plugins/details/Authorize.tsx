import { Anchor, Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { body, type Schema } from "../../api/client";
import { useErrorToast } from "../../components/Problem";
import { originOf } from "../draft";
import { useMessages } from "./messages";

interface Props {
  label: string;
  start: () => Promise<{ data?: Schema["SignIn"] }>;
}

/** Starts an OAuth sign-in to a plugin's service, in a new tab. */
export function Authorize({ label, start }: Props) {
  const t = useMessages();
  const {
    mutate,
    isPending,
    data: url,
    reset,
  } = useMutation({
    mutationFn: async () => {
      const started = await body(start());
      // The address comes from the plugin's server.
      if (!originOf(started.url)) throw new Error(t.badSignInPage);
      return started.url;
    },
    onError: useErrorToast(),
  });
  // A link rather than a pop-up: it shows where it leads, and no blocker stops it.
  return url ? (
    <Anchor href={url} target="_blank" rel="noreferrer" size="sm" fw={600} onClick={() => setTimeout(reset)}>
      {t.continueAt(new URL(url).host)}
    </Anchor>
  ) : (
    <Button size="xs" variant="default" loading={isPending} onClick={() => mutate()}>
      {label}
    </Button>
  );
}
