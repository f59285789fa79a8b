import { Switch } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useErrorToast } from "../components/Problem";
import { grant, type Plugin } from "../plugins/plugin";
import { useManages } from "../session/me";
import { useMessages } from "./messages";
import type { Tool } from "./tool";

/** An MCP server's claim that a tool is read-only counts only once an operator accepts it. */
export function HintSwitch({ plugin, tool }: { plugin: Plugin; tool: Tool }) {
  const t = useMessages();
  const right = `readOnlyHint:${tool.name}`;
  const others = plugin.rights.granted.filter((granted) => granted !== right);
  const { mutate } = useMutation({
    mutationFn: (trusted: boolean) => grant(plugin, trusted ? [...others, right] : others),
    onError: useErrorToast(),
  });
  return (
    <Switch
      mb="md"
      label={t.trustHint}
      description={t.trustHintEffect}
      disabled={!useManages() || others.includes("readOnlyHint:*")}
      checked={tool.effect.kind === "readonly"}
      onChange={(event) => mutate(event.currentTarget.checked)}
    />
  );
}
