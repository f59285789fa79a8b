import { Center, Loader, Stack } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useWords } from "./messages";
import { Problem } from "./Problem";

export function Loading() {
  return (
    <Center py={64} role="status" aria-label={useWords().loading}>
      <Loader size="sm" />
    </Center>
  );
}

/** Renders a query's data. A failed refresh is shown above the last data, so that a form keeps what was typed. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.isPending) return <Loading />;
  return (
    <Stack>
      <Problem error={query.error} onRetry={() => void query.refetch()} />
      {query.data !== undefined && children(query.data)}
    </Stack>
  );
}
