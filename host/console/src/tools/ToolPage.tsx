import { useQuery } from "@tanstack/react-query";
import { useParams } from "wouter";
import { api, body } from "../api/client";
import { Loaded } from "../components/Loaded";
import { Trail } from "../components/Trail";
import { useMessages } from "../plugins/messages";
import { nameOf, usePlugin, type Plugin } from "../plugins/plugin";
import { useEditableTools, NEW } from "./tool";
import { ToolEditor } from "./ToolEditor";

function Existing({ plugin, tool }: { plugin: Plugin; tool: string }) {
  const path = { id: plugin.id ?? "", tool };
  const query = useQuery({
    queryKey: ["tool", path],
    queryFn: () => body(api.GET("/api/v1/plugins/{id}/tools/{tool}", { params: { path } })),
  });
  return <Loaded query={query}>{(found) => <ToolEditor key={found.id} plugin={plugin} tool={found} />}</Loaded>;
}

export function ToolPage() {
  const { id, tool } = useParams<{ id: string; tool: string }>();
  const query = usePlugin(id);
  const editable = useEditableTools(query.data);
  const steps = [
    { href: "/plugins", label: useMessages().plugins },
    { href: `/plugins/${id}`, label: query.data ? nameOf(query.data) : id },
  ];
  return (
    <>
      <Trail steps={steps} />
      <Loaded query={query}>
        {(plugin) =>
          tool === NEW && editable ? (
            <ToolEditor key={id} plugin={plugin} />
          ) : (
            <Existing plugin={plugin} tool={decodeURIComponent(tool)} />
          )
        }
      </Loaded>
    </>
  );
}
