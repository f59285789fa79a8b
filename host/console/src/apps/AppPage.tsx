import { Button, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { AppWindow, ArrowLeft } from "lucide-react";
import { useId } from "react";
import { Link, useParams } from "wouter";
import { api, body, type Schema } from "../api/client";
import { Empty } from "../components/Empty";
import { Loaded } from "../components/Loaded";
import { PageHeader } from "../components/PageHeader";
import { Problem } from "../components/Problem";
import { appPath, decode } from "./address";
import { FilePicker } from "./FilePicker";
import { useMessages } from "./messages";
import { useApps, useOpenedApp } from "./queries";
import { AppFrame } from "./ToolApp";

function Launched({ app }: { app: Schema["OpenedApp"] }) {
  const call = useQuery({
    queryKey: ["apps", "launched", useId()],
    queryFn: () => body(api.POST("/api/v1/apps/launch", { body: app.view })),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Stack>
      <Problem error={call.error} onRetry={() => void call.refetch()} />
      <AppFrame app={app} input={app.entryArguments} result={call.data} fillsPage />
    </Stack>
  );
}

function Entrypoint({ tool, file }: { tool: string; file?: string }) {
  return <Loaded query={useOpenedApp(tool, file)}>{(app) => app && <Launched app={app} />}</Loaded>;
}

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
            <PageHeader title={app.title} description={file ?? t.from(app.plugin)}>
              {file && (
                <Button
                  component={Link}
                  href={appPath(tool, {})}
                  variant="default"
                  leftSection={<ArrowLeft size={16} />}
                >
                  {t.allFiles}
                </Button>
              )}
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
