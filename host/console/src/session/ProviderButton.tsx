import { Button, Divider } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { hostFetch } from "../api/client";
import { useMessages } from "./messages";

/** Starts a sign-in at the host's identity provider, if it has one. */
export function ProviderButton() {
  const t = useMessages();
  const { data: provider } = useQuery({
    queryKey: ["provider"],
    queryFn: async () => (await (await hostFetch("/auth/provider")).json()) as { name: string; url: string } | null,
  });
  if (!provider) return null;
  return (
    <>
      <Button component="a" href={provider.url}>
        {t.signInWith(provider.name)}
      </Button>
      <Divider label={t.or} />
    </>
  );
}
