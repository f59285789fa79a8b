import { Button, Code, Group, Stack, Text } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { CodeBlock } from "../components/CodeBlock";
import { Loaded } from "../components/Loaded";
import { Problem } from "../components/Problem";
import classes from "./chat.module.css";
import { useMessages } from "./messages";

/** Shows the host's record of the call, never the agent's account of it: the record is what will run. */
export function Approval({ id, onAnswered }: { id: string; onAnswered: () => void }) {
  const t = useMessages();
  const params = { path: { id } };
  const record = useQuery({
    queryKey: ["approval", id],
    queryFn: () => body(api.GET("/api/v1/approvals/{id}", { params })),
    staleTime: "static",
  });
  const answer = useMutation({
    mutationFn: (approve: boolean) =>
      api.POST("/api/v1/approvals/{id}", { params, body: { approve } }).then(onAnswered),
  });
  return (
    <section className={classes.approval} aria-label={t.approval}>
      <Loaded query={record}>
        {({ tool, arguments: input }) => (
          <Stack gap="xs">
            <Text size="sm" fw={600}>
              {t.approval}
            </Text>
            <Text size="sm">
              {t.mayChange} <Code>{tool}</Code>
            </Text>
            <CodeBlock value={input} label={t.arguments} />
            <Problem error={answer.error} />
            <Group justify="flex-end" gap="xs">
              <Button variant="default" disabled={answer.isPending} onClick={() => answer.mutate(false)}>
                {t.decline}
              </Button>
              <Button disabled={answer.isPending} onClick={() => answer.mutate(true)}>
                {t.allow}
              </Button>
            </Group>
          </Stack>
        )}
      </Loaded>
    </section>
  );
}
