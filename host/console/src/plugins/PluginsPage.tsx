import { Button, Text } from "@mantine/core";
import { Blocks, FileUp, Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { Empty } from "../components/Empty";
import { PageHeader } from "../components/PageHeader";
import { CardList } from "../lists/CardList";
import { ItemCard } from "../lists/ItemCard";
import { UploadButton } from "../packages/UploadButton";
import { useManages } from "../session/me";
import { ImportDialog } from "./ImportDialog";
import { useMessages } from "./messages";
import { nameOf, type Plugin } from "./plugin";
import { PluginBadges } from "./PluginBadges";
import { PluginMenu, PluginSwitch } from "./PluginControls";
import { PluginDialog } from "./PluginDialog";

function PluginCard({ plugin }: { plugin: Plugin }) {
  const t = useMessages();
  const fault = plugin.status === "failed" && plugin.problems.find(({ severity }) => severity === "error");
  return (
    <ItemCard
      name={nameOf(plugin)}
      subtitle={plugin.id ?? plugin.location}
      icon={plugin.icon}
      description={
        fault ? `${fault.file.split(/[\\/]/).at(-1) ?? ""}:${fault.line}: ${fault.message}` : plugin.description
      }
      href={plugin.id ? `/plugins/${plugin.id}` : undefined}
      toggle={plugin.id && <PluginSwitch plugin={plugin} />}
      menu={plugin.id && <PluginMenu plugin={plugin} />}
    >
      <PluginBadges plugin={plugin} />
      {plugin.toolCount > 0 && (
        <Text size="xs" c="dimmed" ml={2}>
          {t.tools(plugin.toolCount)}
        </Text>
      )}
    </ItemCard>
  );
}

export function PluginsPage() {
  const t = useMessages();
  const [dialog, setDialog] = useState<"create" | "import">();
  const close = () => setDialog(undefined);
  return (
    <>
      <PageHeader title={t.plugins} description={t.intro}>
        {useManages() && (
          <>
            <UploadButton />
            <Button variant="default" leftSection={<FileUp size={16} />} onClick={() => setDialog("import")}>
              {t.importOpenApi}
            </Button>
            <Button leftSection={<Plus size={16} />} onClick={() => setDialog("create")}>
              {t.newPlugin}
            </Button>
          </>
        )}
      </PageHeader>
      <CardList
        id="plugins"
        read={(query) => api.GET("/api/v1/plugins", { params: { query } })}
        byType
        statuses={["enabled", "disabled", "active", "blocked", "failed"]}
        empty={<Empty icon={Blocks} title={t.empty} hint={t.emptyHint} />}
      >
        {(plugin) => <PluginCard key={`${plugin.location} ${plugin.id ?? ""}`} plugin={plugin} />}
      </CardList>
      {dialog === "create" && <PluginDialog onClose={close} />}
      {dialog === "import" && <ImportDialog onClose={close} />}
    </>
  );
}
