import { Badge } from "@mantine/core";
import { useMessages } from "./messages";
import type { Plugin } from "./plugin";

const COLOURS = {
  running: "green",
  disabled: "gray",
  blocked: "orange",
  failed: "red",
  stale: "orange",
  unapproved: "orange",
  connecting: "blue",
  failing: "red",
  needsAuthorization: "orange",
};

/** The one thing about its health that an operator most needs to know. */
function conditionOf({ status, stale, rights, health }: Plugin): keyof typeof COLOURS {
  if (status !== "active") return status;
  if (rights.pending.length) return "unapproved";
  if (stale) return "stale";
  return health && health.state !== "ready" ? health.state : "running";
}

export function PluginBadges({ plugin }: { plugin: Plugin }) {
  const t = useMessages();
  const kinds: Partial<Record<string, string>> = t.kinds;
  const condition = conditionOf(plugin);
  return (
    <>
      <Badge color={COLOURS[condition]}>{t.conditions[condition]}</Badge>
      {condition === "running" && plugin.problems.length > 0 && (
        <Badge color="orange">{t.problems(plugin.problems.length)}</Badge>
      )}
      {plugin.id && <Badge color="gray">{kinds[plugin.kind] ?? plugin.kind}</Badge>}
      {plugin.bundled && <Badge color="gray">{t.builtIn}</Badge>}
    </>
  );
}
