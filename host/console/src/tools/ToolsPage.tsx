import { Badge } from "@mantine/core";
import { Wrench } from "lucide-react";
import { api, type Schema } from "../api/client";
import { Empty } from "../components/Empty";
import { PageHeader } from "../components/PageHeader";
import { CardList } from "../lists/CardList";
import { ItemCard } from "../lists/ItemCard";
import { EffectBadge } from "./EffectBadge";
import { useMessages } from "./messages";
import { pageOf } from "./tool";

export function ToolsPage() {
  const t = useMessages();
  const card = (tool: Schema["Tool"]) => (
    <ItemCard
      key={tool.id}
      name={tool.title}
      subtitle={tool.wireName}
      icon={tool.icon ?? "wrench"}
      description={tool.description}
      href={pageOf(tool)}
    >
      <EffectBadge effect={tool.effect} />
      <Badge color="gray">{tool.plugin}</Badge>
    </ItemCard>
  );
  return (
    <>
      <PageHeader title={t.tools} description={t.intro} />
      <CardList
        id="tools"
        read={(query) => api.GET("/api/v1/tools", { params: { query } })}
        byType
        empty={<Empty icon={Wrench} title={t.noTools} hint={t.noToolsAnywhere} />}
      >
        {/* Items have another shape only when a format is asked for. */}
        {(tool) => card(tool as Schema["Tool"])}
      </CardList>
    </>
  );
}
