import { Download, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api } from "../api/client";
import { useWords } from "../components/messages";
import { useErrorToast } from "../components/Problem";
import { download } from "../forms/files";
import { DeleteDialog } from "../lists/DeleteDialog";
import { EnableSwitch } from "../lists/EnableSwitch";
import { ItemMenu, type Action } from "../lists/ItemMenu";
import { useManages } from "../session/me";
import { useMessages } from "./messages";
import { about, nameOf, readManifest, unchanged, type Plugin } from "./plugin";
import { PluginDialog } from "./PluginDialog";

export function PluginSwitch({ plugin }: { plugin: Plugin }) {
  const save = (enabled: boolean) => api.PATCH("/api/v1/plugins/{id}", { params: about(plugin), body: { enabled } });
  return <EnableSwitch name={nameOf(plugin)} enabled={plugin.enabled} save={save} />;
}

export function PluginMenu({ plugin }: { plugin: Plugin }) {
  const t = useMessages();
  const words = useWords();
  const editable = useManages() && plugin.editable;
  const report = useErrorToast();
  const [, navigate] = useLocation();
  // A dialog holds on to the version that it opened with, which is what If-Match must name.
  const [dialog, setDialog] = useState<{ kind: "edit" | "delete"; plugin: Plugin }>();
  const close = () => setDialog(undefined);
  const save = (manifest: object) => download("manifest.json", `${JSON.stringify(manifest, null, 2)}\n`);
  const exporting: Action = {
    label: t.exportManifest,
    icon: Download,
    run: () => void readManifest(plugin).then(save, report),
  };
  const editing: Action = { label: words.edit, icon: Pencil, run: () => setDialog({ kind: "edit", plugin }) };
  const deleting: Action = {
    label: words.delete,
    icon: Trash2,
    danger: true,
    run: () => setDialog({ kind: "delete", plugin }),
  };
  return (
    <>
      <ItemMenu name={nameOf(plugin)} actions={editable ? [editing, exporting, deleting] : [exporting]} />
      {dialog?.kind === "edit" && <PluginDialog plugin={dialog.plugin} onClose={close} />}
      {dialog?.kind === "delete" && (
        <DeleteDialog
          name={nameOf(plugin)}
          consequence={t.deleteConsequence}
          remove={() =>
            api
              .DELETE("/api/v1/plugins/{id}", { params: unchanged(dialog.plugin) })
              .then(() => navigate("/plugins", { replace: true }))
          }
          restore={() => api.POST("/api/v1/plugins/{id}/restore", { params: about(plugin) })}
          onClose={close}
        />
      )}
    </>
  );
}
