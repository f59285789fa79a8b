import { Stack, Table } from "@mantine/core";
import { CodeBlock } from "../../components/CodeBlock";
import { Panel } from "../../components/Panel";
import { useMoment } from "../../i18n";
import type { Plugin } from "../plugin";
import { useMessages } from "./messages";

export function About({ plugin, manifest }: { plugin: Plugin; manifest: object | undefined }) {
  const t = useMessages();
  const moment = useMoment();
  const change = (time?: string, user = "") => time && `${moment(time)} · ${user}`;
  const facts = [
    [t.facts.version, plugin.version],
    [t.facts.location, plugin.location],
    [t.facts.address, plugin.url ?? [plugin.command, ...plugin.args].join(" ")],
    [t.facts.created, change(plugin.createdAt, plugin.createdBy)],
    [t.facts.updated, change(plugin.updatedAt, plugin.updatedBy)],
  ].filter(([, value]) => value);
  return (
    <Stack>
      <Panel title={t.tabs.about}>
        <Table layout="fixed" horizontalSpacing={0}>
          <Table.Tbody>
            {facts.map(([label, value]) => (
              <Table.Tr key={label}>
                <Table.Th scope="row" w={120} c="dimmed" fw={400}>
                  {label}
                </Table.Th>
                <Table.Td>{value}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Panel>
      {manifest && (
        <Panel title={t.manifest} description={t.manifestHint}>
          <CodeBlock value={manifest} />
        </Panel>
      )}
    </Stack>
  );
}
