import { body } from "./client";

const LARGEST_PAGE = 1000;

export interface Page<T> {
  items: T[];
  total?: number;
  nextCursor?: string | null;
}

export type PageReader<T> = (paging: { limit: number; cursor?: string }) => Promise<{ data?: Page<T> }>;

export async function allPages<T>(read: PageReader<T>): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await body(read({ limit: LARGEST_PAGE, cursor }));
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}
