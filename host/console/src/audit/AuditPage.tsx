import { Group, NativeSelect, Stack, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { RefreshCw, ScrollText, Search } from "lucide-react";
import { useState } from "react";
import { api, type Schema } from "../api/client";
import { Empty } from "../components/Empty";
import { HeaderButton } from "../components/HeaderButton";
import { PageHeader } from "../components/PageHeader";
import { NoMatch } from "../lists/NoMatch";
import { RowList } from "../lists/RowList";
import { useMessages } from "./messages";
import { RecordRow } from "./RecordRow";

interface Filter {
  q?: string;
  kind?: Schema["AuditKind"];
  outcome?: Schema["AuditOutcome"];
  effect?: Schema["Effect"];
  since?: string;
  until?: string;
}

const epochMs = (local?: string) => (local && Date.parse(local)) || undefined;

export function AuditPage() {
  const t = useMessages();
  const [filter, setFilter] = useState<Filter>({});
  const [refreshes, setRefreshes] = useState(0);
  const [q] = useDebouncedValue(filter.q?.trim() || undefined, 250);
  const { kind, outcome, effect, since, until } = filter;
  const applied = { q, kind, outcome, effect, sinceMs: epochMs(since), untilMs: epochMs(until) };
  const field = (key: keyof Filter) => ({
    value: filter[key] ?? "",
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) =>
      setFilter({ ...filter, [key]: currentTarget.value || undefined }),
  });
  const select = (key: "kind" | "outcome" | "effect", options: Record<string, string>) => (
    <NativeSelect
      flex="1 1 100px"
      label={t[key]}
      data={Object.entries({ "": t.all, ...options }).map(([value, label]) => ({ value, label }))}
      {...field(key)}
    />
  );
  const isFiltered = Object.values(applied).some(Boolean);
  return (
    <>
      <PageHeader title={t.audit} description={t.intro} compact>
        <HeaderButton icon={RefreshCw} label={t.refresh} onClick={() => setRefreshes(refreshes + 1)} />
      </PageHeader>
      <Stack>
        <Group gap="xs" role="search">
          <TextInput
            w="100%"
            type="search"
            aria-label={t.search}
            placeholder={t.search}
            leftSection={<Search size={16} />}
            maxLength={200}
            {...field("q")}
          />
          {select("kind", t.kinds)}
          {select("outcome", t.outcomes)}
          {select("effect", t.effects)}
          <TextInput flex="1 1 160px" type="datetime-local" label={t.since} {...field("since")} />
          <TextInput flex="1 1 160px" type="datetime-local" label={t.until} {...field("until")} />
        </Group>
        <RowList
          label={t.audit}
          filter={[applied, refreshes]}
          still
          read={(paging) => api.GET("/api/v1/audit", { params: { query: { ...applied, ...paging } } })}
          empty={isFiltered ? <NoMatch onClear={() => setFilter({})} /> : <Empty icon={ScrollText} title={t.empty} />}
        >
          {(record) => <RecordRow key={record.id} record={record} />}
        </RowList>
      </Stack>
    </>
  );
}
