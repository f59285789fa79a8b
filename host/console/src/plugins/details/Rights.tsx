import { Badge, Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { Empty } from "../../components/Empty";
import { Panel } from "../../components/Panel";
import { useErrorToast } from "../../components/Problem";
import { useManages } from "../../session/me";
import { grant, type Plugin } from "../plugin";
import { useMessages } from "./messages";
import { RightRow } from "./RightRow";

export function Rights({ plugin }: { plugin: Plugin }) {
  const t = useMessages();
  const manages = useManages();
  const { asked, granted, pending } = plugin.rights;
  const { mutate, isPending } = useMutation({
    mutationFn: (rights: string[]) => grant(plugin, rights),
    onError: useErrorToast(),
  });
  const all = [...new Set([...asked, ...granted])];
  if (!all.length) return <Empty icon={ShieldCheck} title={t.noRights} hint={t.noRightsHint} />;

  const row = (right: string) => {
    const held = granted.includes(right);
    const action = held ? t.revoke : t.approve;
    return (
      <RightRow key={right} right={right}>
        <Badge color={held ? "green" : "orange"}>{held ? t.granted : t.pending}</Badge>
        {manages && !plugin.bundled && (
          <Button
            size="xs"
            w={88}
            variant="default"
            aria-label={`${action} ${right}`}
            onClick={() => isPending || mutate(held ? granted.filter((other) => other !== right) : [...granted, right])}
          >
            {action}
          </Button>
        )}
      </RightRow>
    );
  };
  const approveAll = manages && pending.length > 0 && (
    <Button loading={isPending} onClick={() => mutate(all)}>
      {t.approveAll}
    </Button>
  );
  return (
    <Panel title={t.tabs.rights} description={plugin.bundled ? t.bundledRights : t.rightsHint} actions={approveAll}>
      <div role="list">{all.map(row)}</div>
    </Panel>
  );
}
