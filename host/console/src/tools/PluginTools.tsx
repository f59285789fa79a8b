import { Badge, Button } from "@mantine/core";
import { Eye, Pencil, Plus, Trash2, Wrench } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "../api/client";
import { Empty } from "../components/Empty";
import { useWords } from "../components/messages";
import { CardList } from "../lists/CardList";
import { DeleteDialog } from "../lists/DeleteDialog";
import { EnableSwitch } from "../lists/EnableSwitch";
import { ItemCard } from "../lists/ItemCard";
import { ItemMenu, type Action } from "../lists/ItemMenu";
import type { Plugin } from "../plugins/plugin";
import { EffectBadge } from "./EffectBadge";
import { useMessages } from "./messages";
import { about, useEditableTools, NEW, pageOf, unchanged, type Tool } from "./tool";

function ToolCard({ tool, editable }: { tool: Tool; editable: boolean }) {
  const t = useMessages();
  const words = useWords();
  const [, navigate] = useLocation();
  const [deleting, setDeleting] = useState<Tool>();
  const open = () => navigate(pageOf(tool));
  const actions: Action[] = editable
    ? [
        { label: words.edit, icon: Pencil, run: open },
        { label: words.delete, icon: Trash2, danger: true, run: () => setDeleting(tool) },
      ]
    : [{ label: t.view, icon: Eye, run: open }];
  const save = (enabled: boolean) =>
    api.PATCH("/api/v1/plugins/{id}/tools/{tool}", { params: about(tool), body: { enabled } });
  return (
    <>
      <ItemCard
        name={tool.title}
        subtitle={tool.httpConfig ? `${tool.httpConfig.method} ${tool.httpConfig.path}` : tool.wireName}
        icon={tool.icon ?? "wrench"}
        description={tool.description}
        href={pageOf(tool)}
        toggle={<EnableSwitch name={tool.title} enabled={tool.enabled} save={save} />}
        menu={<ItemMenu name={tool.title} actions={actions} />}
      >
        <EffectBadge effect={tool.effect} />
        {tool.point && <Badge color="gray">{tool.point}</Badge>}
      </ItemCard>
      {deleting && (
        <DeleteDialog
          name={tool.title}
          consequence={t.deleteConsequence}
          remove={() => api.DELETE("/api/v1/plugins/{id}/tools/{tool}", { params: unchanged(deleting) })}
          restore={() => api.POST("/api/v1/plugins/{id}/tools/{tool}/restore", { params: about(tool) })}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </>
  );
}

export function PluginTools({ plugin }: { plugin: Plugin }) {
  const t = useMessages();
  const id = plugin.id ?? "";
  const editable = useEditableTools(plugin);
  const add = editable && (
    <Button component={Link} href={pageOf({ plugin: id, id: NEW })} leftSection={<Plus size={16} />}>
      {t.newTool}
    </Button>
  );
  const reason = plugin.status === "failed" ? t.notLoaded : plugin.type === "mcp" ? t.fromServer : t.noneDeclared;
  const empty = (
    <Empty icon={Wrench} title={t.noTools} hint={editable ? t.addFirst : reason}>
      {add}
    </Empty>
  );
  if (!plugin.toolCount) return empty;
  return (
    <CardList
      id={`tools of ${id}`}
      read={(query) => api.GET("/api/v1/plugins/{id}/tools", { params: { path: { id }, query } })}
      statuses={["enabled", "disabled"]}
      empty={empty}
      actions={add}
    >
      {(tool) => <ToolCard key={tool.id} tool={tool} editable={editable} />}
    </CardList>
  );
}
