import { Group, NativeSelect, Stack, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { Search } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { Page } from "../api/pages";
import type { Schema } from "../api/client";
import { Loaded } from "../components/Loaded";
import { useWords } from "../components/messages";
import classes from "./cards.module.css";
import { useMessages } from "./messages";
import { NoMatch } from "./NoMatch";
import { Pager } from "./Pager";
import { usePaged } from "./usePaged";

/** It divides into full rows of one to four cards. */
const PAGE_SIZE = 24;

interface Filter {
  name?: string;
  type?: Schema["PluginType"];
  status?: Schema["StatusFilter"];
}

/** So that coming back from a card finds its list as it was left. */
const remembered = new Map<string, Filter>();

interface Props<T> {
  /** Names the list in caches. */
  id: string;
  read: (query: Filter & { limit: number; cursor?: string }) => Promise<{ data?: Page<T> }>;
  byType?: boolean;
  statuses?: Schema["StatusFilter"][];
  /** Shown when there is nothing even without filters. */
  empty: ReactNode;
  actions?: ReactNode;
  children: (item: T) => ReactNode;
}

/** Cards that the host filters and pages, so that the size of a list does not matter here. */
export function CardList<T>({ id, read, byType, statuses, empty, actions, children }: Props<T>) {
  const t = useMessages();
  const words = useWords();
  const [filter, setFilter] = useState(remembered.get(id) ?? {});
  const [name] = useDebouncedValue(filter.name?.trim() || undefined, 150);
  const applied = { ...filter, name };
  const paged = usePaged([id, applied], PAGE_SIZE, (paging) => read({ ...applied, ...paging }));
  const change = (next: Filter) => {
    remembered.set(id, next);
    setFilter(next);
  };
  const select = (key: "type" | "status", all: string, options: [string, string][]) => (
    <NativeSelect
      className={classes.select}
      aria-label={words[key]}
      value={filter[key] ?? ""}
      data={[{ value: "", label: all }, ...options.map(([value, label]) => ({ value, label }))]}
      onChange={(event) => change({ ...filter, [key]: event.currentTarget.value || undefined })}
    />
  );
  return (
    <Stack>
      <Group gap="xs" role="search">
        <TextInput
          className={classes.search}
          type="search"
          aria-label={t.search}
          placeholder={t.search}
          leftSection={<Search size={16} />}
          maxLength={200}
          value={filter.name ?? ""}
          onChange={(event) => change({ ...filter, name: event.currentTarget.value })}
        />
        {byType && select("type", t.allTypes, Object.entries(t.types))}
        {statuses &&
          select(
            "status",
            t.allStatuses,
            statuses.map((status) => [status, t.statuses[status]]),
          )}
        {actions && <Group ml="auto">{actions}</Group>}
      </Group>
      <Loaded query={paged.query}>
        {({ items }) => {
          if (items.length) return <div className={classes.grid}>{items.map(children)}</div>;
          return Object.values(applied).some(Boolean) ? <NoMatch onClear={() => change({})} /> : empty;
        }}
      </Loaded>
      <Pager paged={paged} />
    </Stack>
  );
}
