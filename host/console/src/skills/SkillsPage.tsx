import { Autocomplete, Select, SimpleGrid, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { readAgent } from "../chat/agent";
import { AgentUnavailable } from "../chat/AgentUnavailable";
import { Loading } from "../components/Loaded";
import { PageHeader } from "../components/PageHeader";
import { Problem } from "../components/Problem";
import { useMessages } from "./messages";
import { queryOf, SCOPE_KEYS, SURFACES, useDeclaredSkills, type Place } from "./place";
import { Preview, type Seen } from "./Preview";

const TYPING_PAUSE_MS = 200;

async function readPreview(query: string): Promise<Seen> {
  const [preview, chips] = await Promise.all([
    readAgent<Omit<Seen, "chips">>(`preview?${query}`),
    readAgent<{ items: string[] }>(`chips?${query}`),
  ]);
  return { ...preview, chips: chips.items };
}

export function SkillsPage() {
  const t = useMessages();
  const [place, setPlace] = useState<Place>({ surface: "main-chat", scope: {} });
  const [query] = useDebouncedValue(queryOf(place), TYPING_PAUSE_MS);
  const seen = useQuery({
    queryKey: ["preview", query],
    queryFn: () => readPreview(query),
    placeholderData: keepPreviousData,
  });
  const declared = useDeclaredSkills();
  const skills = declared.data ?? [];
  return (
    <>
      <PageHeader title={t.skills} description={t.intro} />
      <Stack>
        <SimpleGrid cols={{ base: 2, md: 4 }}>
          <Select
            label={t.surface}
            data={SURFACES.map((value) => ({ value, label: t.surfaces[value] }))}
            value={place.surface}
            onChange={(surface) => surface && setPlace({ ...place, surface })}
          />
          {SCOPE_KEYS.map((key) => (
            <Autocomplete
              key={key}
              label={t.scope[key]}
              placeholder={t.unset}
              data={[...new Set(skills.flatMap((skill) => skill.scope?.[key] ?? []))]}
              limit={20}
              maxLength={256}
              value={place.scope[key] ?? ""}
              onChange={(value) => setPlace({ ...place, scope: { ...place.scope, [key]: value } })}
            />
          ))}
        </SimpleGrid>
        {seen.error ? (
          <AgentUnavailable error={seen.error} onRetry={() => void seen.refetch()} />
        ) : (
          <>
            <Problem error={declared.error} onRetry={() => void declared.refetch()} />
            {seen.data ? <Preview seen={seen.data} declared={skills} place={place} onMove={setPlace} /> : <Loading />}
          </>
        )}
      </Stack>
    </>
  );
}
