import { ActionIcon, Group, Text } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";
import { useMessages } from "./messages";
import type { Paged } from "./usePaged";

export function Pager<T>({ paged: { query, skipped, previous, next } }: { paged: Paged<T> }) {
  const t = useMessages();
  if (!query.data || (!previous && !next)) return null;
  const { items, total } = query.data;
  const format = (count: number) => count.toLocaleString();
  const [first, last] = [format(skipped + 1), format(skipped + items.length)];
  return (
    <Group justify="flex-end" gap="xs">
      <Text size="sm" c="dimmed" role="status">
        {total === undefined ? `${first}–${last}` : t.range(first, last, format(total))}
      </Text>
      <ActionIcon variant="default" size="lg" aria-label={t.previous} disabled={!previous} onClick={previous}>
        <ChevronLeft size={16} />
      </ActionIcon>
      <ActionIcon variant="default" size="lg" aria-label={t.next} disabled={!next} onClick={next}>
        <ChevronRight size={16} />
      </ActionIcon>
    </Group>
  );
}
