import { ActionIcon, Button, Group, NavLink, Stack, Text } from "@mantine/core";
import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { useWords } from "../components/messages";
import { Problem } from "../components/Problem";
import { FormDialog } from "../forms/FormDialog";
import { useLanguage } from "../i18n";
import { deleteConversation, readAgent } from "./agent";
import { useMessages } from "./messages";

interface Summary {
  id: string;
  title: string;
  updatedAt: number;
}

export function History({ current, onPick }: { current: string; onPick: () => void }) {
  const [t, words, language] = [useMessages(), useWords(), useLanguage()];
  const [, navigate] = useLocation();
  const [doomed, setDoomed] = useState<Summary>();
  const list = useInfiniteQuery({
    queryKey: ["conversations"],
    initialPageParam: "0",
    queryFn: ({ pageParam }) =>
      readAgent<{ items: Summary[]; nextCursor: string | null }>(`conversations?cursor=${pageParam}`),
    getNextPageParam: (page) => page.nextCursor,
  });
  const remove = useMutation({
    mutationFn: async (id: string) => {
      await deleteConversation(id);
      setDoomed(undefined);
      if (id === current) navigate("/chat", { replace: true });
    },
  });
  const items = list.data?.pages.flatMap((page) => page.items);
  return (
    <Stack component="nav" aria-label={t.history} gap={2}>
      <Problem error={list.error} onRetry={() => void list.refetch()} />
      {items?.length === 0 && (
        <Text size="sm" c="dimmed" p="xs">
          {t.noHistory}
        </Text>
      )}
      {items?.map((item) => (
        <Group key={item.id} gap={2} wrap="nowrap">
          <NavLink
            component={Link}
            href={`/chat/${item.id}`}
            label={item.title}
            description={new Date(item.updatedAt).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" })}
            aria-current={item.id === current ? "page" : undefined}
            noWrap
            miw={0}
            onClick={onPick}
          />
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label={t.remove(item.title)}
            onClick={() => {
              remove.reset();
              setDoomed(item);
            }}
          >
            <Trash2 size={15} />
          </ActionIcon>
        </Group>
      ))}
      {list.hasNextPage && (
        <Button variant="subtle" loading={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
          {t.older}
        </Button>
      )}
      {doomed && (
        <FormDialog
          danger
          title={t.confirmRemove}
          submitLabel={words.delete}
          pending={remove.isPending}
          error={remove.error}
          onSubmit={() => remove.mutate(doomed.id)}
          onClose={() => setDoomed(undefined)}
        >
          <Text size="sm">{t.removeHint(doomed.title)}</Text>
        </FormDialog>
      )}
    </Stack>
  );
}
