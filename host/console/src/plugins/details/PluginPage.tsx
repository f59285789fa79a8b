import { Badge, Group, Stack, Tabs, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useLocation, useParams } from "wouter";
import { Icon } from "../../components/Icon";
import { Loaded } from "../../components/Loaded";
import { PageHeader } from "../../components/PageHeader";
import { Trail } from "../../components/Trail";
import { asObject } from "../../forms/fields";
import { useInstallation } from "../../packages/installation";
import { Versions } from "../../packages/Versions";
import { PluginTools } from "../../tools/PluginTools";
import { useMessages as useListMessages } from "../messages";
import { nameOf, readManifest, usePlugin, type Plugin } from "../plugin";
import { PluginBadges } from "../PluginBadges";
import { PluginMenu, PluginSwitch } from "../PluginControls";
import { About } from "./About";
import { Activity } from "./Activity";
import { useMessages } from "./messages";
import { Notices } from "./Notices";
import { OwnPage } from "./OwnPage";
import { Rights } from "./Rights";
import { Settings } from "./Settings";

function Details({ plugin, tab }: { plugin: Plugin; tab: string | undefined }) {
  const t = useMessages();
  const [, navigate] = useLocation();
  const { data: manifest } = useQuery({
    queryKey: ["manifest", plugin.id, plugin.version],
    queryFn: () => readManifest(plugin),
  });
  const installation = useInstallation(plugin).data;
  const panels = {
    tools: <PluginTools plugin={plugin} />,
    rights: <Rights plugin={plugin} />,
    settings: plugin.settings && <Settings plugin={plugin} declared={plugin.settings} />,
    page: plugin.status === "active" && !!asObject(manifest?.routes).files && <OwnPage plugin={plugin} />,
    activity: <Activity plugin={plugin} />,
    versions: installation?.current && <Versions installation={installation} />,
    about: <About plugin={plugin} manifest={manifest} />,
  };
  const tabs = (Object.keys(panels) as (keyof typeof panels)[]).filter((key) => panels[key]);
  const current = tabs.find((key) => key === tab) ?? (plugin.settings && !plugin.toolCount ? "settings" : "tools");
  const counts: Partial<Record<string, number>> = {
    tools: plugin.toolCount,
    rights: plugin.rights.pending.length,
    versions: installation?.waiting ? 1 : 0,
  };
  const show = (next: string | null) => navigate(`/plugins/${plugin.id ?? ""}/${next ?? ""}`, { replace: true });
  const summary = (
    <Stack gap={6}>
      <Group gap={6}>
        <Text size="xs" ff="monospace" mr={4}>
          {plugin.id}
        </Text>
        <PluginBadges plugin={plugin} />
      </Group>
      <Text size="sm" lineClamp={4}>
        {plugin.description}
      </Text>
    </Stack>
  );
  return (
    <div>
      <PageHeader
        title={nameOf(plugin)}
        description={summary}
        compact
        icon={<Icon icon={plugin.icon} name={nameOf(plugin)} size={52} />}
      >
        <PluginSwitch plugin={plugin} />
        <PluginMenu plugin={plugin} />
      </PageHeader>
      <Notices plugin={plugin} onReview={current === "rights" ? undefined : () => show("rights")} />
      <Tabs value={current} onChange={show}>
        <Tabs.List mb="lg" style={{ flexWrap: "nowrap", overflowX: "auto" }}>
          {tabs.map((key) => (
            <Tabs.Tab
              key={key}
              value={key}
              px={{ base: 10, sm: "md" }}
              rightSection={
                counts[key] ? (
                  <Badge size="sm" color={key === "tools" ? "gray" : "orange"}>
                    {counts[key]}
                  </Badge>
                ) : undefined
              }
            >
              {t.tabs[key]}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel key={current} value={current}>
          {panels[current]}
        </Tabs.Panel>
      </Tabs>
    </div>
  );
}

export function PluginPage() {
  const { id, tab } = useParams<{ id: string; tab?: string }>();
  return (
    <>
      <Trail steps={[{ href: "/plugins", label: useListMessages().plugins }]} />
      <Loaded query={usePlugin(id)}>{(plugin) => <Details key={id} plugin={plugin} tab={tab} />}</Loaded>
    </>
  );
}
