import { Badge, Tooltip } from "@mantine/core";
import type { Schema } from "../api/client";
import { useMessages } from "./messages";

export function EffectBadge({ effect: { kind, guarantee } }: { effect: Schema["ToolEffect"] }) {
  const t = useMessages();
  const enforced = guarantee === "enforced";
  return (
    <Tooltip label={enforced ? t.enforcedHint : t.declaredHint}>
      <Badge pos="relative" color={kind === "write" ? "orange" : enforced ? "green" : "blue"}>
        {`${t.effects[kind]} · ${enforced ? t.enforced : t.declared}`}
      </Badge>
    </Tooltip>
  );
}
