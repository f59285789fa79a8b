import { Button, Center, Group, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, body } from "../api/client";
import { MOUNT, ROOT } from "../api/place";
import { Loading } from "../components/Loaded";
import { Problem } from "../components/Problem";
import { MeContext } from "./me";
import { useMessages } from "./messages";
import { session } from "./session";

/** Shows its children once the host has said who holds the session. */
export function SignedIn({ children }: { children: ReactNode }) {
  const t = useMessages();
  const { data, error, refetch } = useQuery({ queryKey: ["me"], queryFn: () => body(api.GET("/api/v1/me")) });
  if (data) return <MeContext value={data}>{children}</MeContext>;
  if (!error) return <Loading />;
  return (
    <Center component="main" mih="100dvh" p="md">
      <Stack w={480} maw="100%">
        <Problem error={error} onRetry={() => void refetch()} />
        <Group gap="xs">
          {ROOT !== MOUNT && (
            <Button component="a" href={`${MOUNT}/`}>
              {t.ownOrganisation}
            </Button>
          )}
          <Button variant="default" onClick={() => session.set(null)}>
            {t.signOut}
          </Button>
        </Group>
      </Stack>
    </Center>
  );
}
