import { Alert, Button, Center, Code, Group, Paper, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { ApiError } from "../api/client";
import { useErrorText } from "../components/errors";
import { Problem } from "../components/Problem";
import logo from "../shell/logo.svg";
import { Preferences } from "../shell/Preferences";
import { signIn, type FailedLink } from "./link";
import { useMessages } from "./messages";
import { ProviderButton } from "./ProviderButton";

export function SignIn({ failed }: { failed?: FailedLink }) {
  const t = useMessages();
  const errorText = useErrorText();
  const [token, setToken] = useState("");
  const { mutate, error, isPending } = useMutation({ mutationFn: () => signIn({ token: token.trim() }) });
  const refused = error instanceof ApiError && error.status === 401;
  return (
    <Center component="main" mih="100dvh" p="md">
      <Paper withBorder p="xl" w={420} maw="100%">
        <form
          onSubmit={(event) => {
            event.preventDefault();
            mutate();
          }}
        >
          <Stack>
            <Group justify="space-between">
              <img src={logo} alt="" width={40} height={40} />
              <Preferences />
            </Group>
            <div>
              <Title order={1}>{t.title}</Title>
              <Text c="dimmed" size="sm" mt={4}>
                {t.hint}
              </Text>
            </div>
            {failed && "code" in failed.link && <Alert color="yellow">{t.usedLink}</Alert>}
            {failed && "provider" in failed.link && (
              <Alert color="red" title={t.failed}>
                {errorText(failed.error).detail}
              </Alert>
            )}
            <ProviderButton />
            <PasswordInput
              label={t.token}
              required
              withAsterisk={false}
              autoFocus
              value={token}
              onChange={(event) => setToken(event.currentTarget.value)}
              error={refused && t.badToken}
            />
            {!refused && <Problem error={error} />}
            <Button type="submit" loading={isPending}>
              {t.signIn}
            </Button>
            <Text c="dimmed" size="xs">
              {t.tokenHint} <Code style={{ whiteSpace: "nowrap" }}>mortise token</Code>
            </Text>
          </Stack>
        </form>
      </Paper>
    </Center>
  );
}
