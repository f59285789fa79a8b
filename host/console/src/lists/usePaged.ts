import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { body } from "../api/client";
import type { PageReader } from "../api/pages";

export type Paged<T> = ReturnType<typeof usePaged<T>>;

/** Lists show health and other operators' changes, so they are read again this often. */
export const REFRESH_MS = 5_000;

/** One page of a list at a time. A change of `key`, which holds the filters, goes back to the first. */
export function usePaged<T>(key: unknown[], limit: number, read: PageReader<T>, still = false) {
  const list = JSON.stringify(key);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const { cursors } = trail;
  const go = (next: string[]) => setTrail({ list, cursors: next });
  const cursor = trail.list === list ? cursors.at(-1) : undefined;
  const query = useQuery({
    queryKey: [...key, limit, cursor],
    queryFn: () => body(read({ limit, cursor })),
    placeholderData: keepPreviousData,
    refetchInterval: !still && REFRESH_MS,
    refetchOnWindowFocus: !still,
  });
  if (trail.list !== list) go([]);
  else if (cursor && !query.isPlaceholderData && query.data?.items.length === 0) go(cursors.slice(0, -1));

  const nextCursor = query.data?.nextCursor;
  return {
    query,
    skipped: cursors.length * limit,
    previous: cursor ? () => go(cursors.slice(0, -1)) : undefined,
    next: nextCursor ? () => nextCursor !== cursor && go([...cursors, nextCursor]) : undefined,
  };
}
