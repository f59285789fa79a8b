import { Card, Group, Text } from "@mantine/core";
import { useState } from "react";
import { useLanguage } from "../../i18n";
import { useMessages } from "./messages";

const HEIGHT = 80;

interface Props {
  title: string;
  headline: string;
  points: { time: number; value: number }[];
  format: (value: number) => string;
  colour: string;
}

/** A bar for each minute. Pointing at one shows its time and value. */
export function Chart({ title, headline, points, format, colour }: Props) {
  const t = useMessages();
  const language = useLanguage();
  const [pointed, setPointed] = useState<Props["points"][number]>();
  const peak = Math.max(0, ...points.map(({ value }) => value));
  const clock = (time: number) => new Date(time).toLocaleTimeString(language, { timeStyle: "short" });
  return (
    <Card component="figure" m={0} withBorder padding="md" aria-label={title}>
      <Text size="sm" c="dimmed">
        {title}
      </Text>
      <Group justify="space-between" align="baseline" mb="xs">
        <Text fz={26} fw={600}>
          {headline}
        </Text>
        <Text size="xs" c="dimmed">
          {pointed ? `${clock(pointed.time)} · ${format(pointed.value)}` : peak > 0 && t.peak(format(peak))}
        </Text>
      </Group>
      <svg
        viewBox={`0 0 ${points.length} ${HEIGHT}`}
        preserveAspectRatio="none"
        width="100%"
        height={HEIGHT}
        aria-hidden
        onPointerLeave={() => setPointed(undefined)}
      >
        {points.map((point, index) => {
          const height = point.value ? Math.max(3, (point.value / peak) * HEIGHT) : 2;
          return (
            <g key={point.time} onPointerEnter={() => setPointed(point)}>
              <rect
                x={index}
                width={1}
                height={HEIGHT}
                fill={pointed?.time === point.time ? "var(--sunken)" : "transparent"}
              />
              <rect
                x={index + 0.12}
                y={HEIGHT - height}
                width={0.76}
                height={height}
                fill={point.value ? `var(--mantine-color-${colour}-5)` : "var(--line)"}
              />
            </g>
          );
        })}
      </svg>
      <Group justify="space-between" mt={4} fz="xs" c="dimmed" aria-hidden>
        <span>{t.hourAgo}</span>
        <span>{t.now}</span>
      </Group>
    </Card>
  );
}
