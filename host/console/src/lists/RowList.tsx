import { Card, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import type { PageReader } from "../api/pages";
import { Loaded } from "../components/Loaded";
import { Pager } from "./Pager";
import { usePaged } from "./usePaged";

const PAGE_SIZE = 50;

interface Props<T> {
  /** Names the list in caches, and for screen readers. */
  label: string;
  /** A change of it goes back to the first page. */
  filter?: unknown;
  /** Keeps the list from being read again while someone looks at it. */
  still?: boolean;
  read: PageReader<T>;
  empty?: ReactNode;
  children: (item: T) => ReactNode;
}

/** `Row`s that the host pages. */
export function RowList<T>({ label, filter, still, read, empty, children }: Props<T>) {
  const paged = usePaged([label, filter], PAGE_SIZE, read, still);
  return (
    <Stack>
      <Loaded query={paged.query}>
        {({ items }) => (
          <Card withBorder px="lg" py={4} role={items.length ? "list" : undefined} aria-label={label}>
            {items.length ? items.map(children) : empty}
          </Card>
        )}
      </Loaded>
      <Pager paged={paged} />
    </Stack>
  );
}
