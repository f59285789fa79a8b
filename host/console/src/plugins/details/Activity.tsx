import { Badge, Group, NativeSelect, SimpleGrid, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { useState } from "react";
import { api, body, type Schema } from "../../api/client";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Panel } from "../../components/Panel";
import { milliseconds, useLanguage } from "../../i18n";
import { REFRESH_MS } from "../../lists/usePaged";
import { about, type Plugin } from "../plugin";
import { Chart } from "./Chart";
import { useMessages } from "./messages";

const LEVELS = { debug: "gray", info: "blue", warn: "orange", error: "red" };

function Charts({ minutes }: { minutes: Schema["Minute"][] }) {
  const t = useMessages();
  const sum = (part: (minute: Schema["Minute"]) => number) =>
    minutes.reduce((total, minute) => total + part(minute), 0);
  const series = (key: "calls" | "errors" | "meanMs") =>
    minutes.map((minute) => ({ time: minute.timeMs, value: minute[key] }));
  const count = (value: number) => value.toLocaleString();
  const calls = sum((minute) => minute.calls);
  return (
    <SimpleGrid cols={{ base: 1, md: 3 }}>
      <Chart title={t.calls} headline={count(calls)} points={series("calls")} format={count} colour="brand" />
      <Chart
        title={t.errors}
        headline={count(sum((minute) => minute.errors))}
        points={series("errors")}
        format={count}
        colour="red"
      />
      <Chart
        title={t.latency}
        headline={calls ? milliseconds(sum((minute) => minute.meanMs * minute.calls) / calls) : "–"}
        points={series("meanMs")}
        format={milliseconds}
        colour="indigo"
      />
    </SimpleGrid>
  );
}

function Log({ lines }: { lines: Schema["LogLine"][] }) {
  const t = useMessages();
  const language = useLanguage();
  if (!lines.length) return <Empty icon={ScrollText} title={t.noLog} />;
  return (
    <Stack gap={6} mah={480} tabIndex={0} style={{ overflowY: "auto" }}>
      {lines.toReversed().map(({ timeMs, level, source, message }, index) => (
        <Group key={index} gap="xs" align="baseline" ff="monospace" fz="xs">
          <Text inherit c="dimmed">
            {new Date(timeMs).toLocaleString(language, { dateStyle: "short", timeStyle: "medium", hour12: false })}
          </Text>
          <Badge size="sm" w={56} color={LEVELS[level]}>
            {level}
          </Badge>
          <Text inherit c="dimmed">
            {source}
          </Text>
          <Text inherit flex="1 1 280px" miw={0} style={{ whiteSpace: "pre-wrap" }}>
            {message}
          </Text>
        </Group>
      ))}
    </Stack>
  );
}

export function Activity({ plugin }: { plugin: Plugin }) {
  const t = useMessages();
  const [level, setLevel] = useState("");
  const params = about(plugin);
  const stats = useQuery({
    queryKey: ["stats", plugin.id],
    queryFn: () => body(api.GET("/api/v1/plugins/{id}/stats", { params })),
    refetchInterval: REFRESH_MS,
  });
  const log = useQuery({
    queryKey: ["log", plugin.id],
    queryFn: () => body(api.GET("/api/v1/plugins/{id}/logs", { params })),
    refetchInterval: REFRESH_MS,
  });
  const levels = (
    <NativeSelect
      aria-label={t.level}
      value={level}
      data={[{ value: "", label: t.allLevels }, ...Object.keys(LEVELS)]}
      onChange={(event) => setLevel(event.currentTarget.value)}
    />
  );
  return (
    <Stack>
      <Text size="sm" c="dimmed">
        {t.lastHour}
      </Text>
      <Loaded query={stats}>{({ items }) => <Charts minutes={items} />}</Loaded>
      <Panel title={t.log} description={t.logHint} actions={levels}>
        <Loaded query={log}>
          {({ items }) => <Log lines={items.filter((line) => !level || line.level === level)} />}
        </Loaded>
      </Panel>
    </Stack>
  );
}
