import { AppWindow, ArrowLeft } from "lucide-react";
import { useParams } from "wouter";
import { Empty } from "../components/Empty";
import { HeaderButton } from "../components/HeaderButton";
import { Loaded } from "../components/Loaded";
import { PageHeader } from "../components/PageHeader";
import { appPath, decode } from "./address";
import { Entrypoint } from "./Entrypoint";
import { FilePicker } from "./FilePicker";
import { useMessages } from "./messages";
import { useApps } from "./queries";

export function AppPage() {
  const t = useMessages();
  const params = useParams<{ tool: string; kind: string; file?: string }>();
  const [tool, file] = [decode(params.tool), params.file && decode(params.file)];
  return (
    <Loaded query={useApps()}>
      {(apps) => {
        const app = apps.find((known) => known.tool === tool);
        if (!app) return <Empty icon={AppWindow} title={t.unknown} hint={t.unknownHint} />;
        const extensions = app.entrypoints.flatMap((entry) => (entry.type === "file" ? entry.extensions : []));
        return (
          <div key={appPath(tool, { file })}>
            <PageHeader title={app.title} description={file ?? t.from(app.plugin)} compact>
              {file && <HeaderButton href={appPath(tool, {})} icon={ArrowLeft} label={t.allFiles} />}
            </PageHeader>
            {params.kind === "files" && !file ? (
              <FilePicker tool={tool} extensions={extensions} />
            ) : (
              <Entrypoint tool={tool} file={file} />
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
