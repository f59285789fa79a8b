import { Anchor, Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { api, body } from "../../api/client";
import { useErrorToast } from "../../components/Problem";
import { originOf } from "../draft";
import { about, type Plugin } from "../plugin";
import { useMessages } from "./messages";

/** Starts the OAuth sign-in to an MCP plugin's server, in a new tab. */
export function Authorize({ plugin }: { plugin: Plugin }) {
  const t = useMessages();
  const {
    mutate,
    isPending,
    data: url,
    reset,
  } = useMutation({
    mutationFn: async () => {
      const started = await body(api.POST("/api/v1/plugins/{id}/authorize", { params: about(plugin) }));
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
    <Button size="compact-sm" variant="default" loading={isPending} onClick={() => mutate()}>
      {t.signIn}
    </Button>
  );
}
