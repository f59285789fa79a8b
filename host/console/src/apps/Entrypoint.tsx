import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Suspense, useId } from "react";
import { api, body, type Schema } from "../api/client";
import { Loaded, Loading } from "../components/Loaded";
import { Problem } from "../components/Problem";
import { useOpenedApp } from "./queries";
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
      <Suspense fallback={<Loading />}>
        <AppFrame app={app} input={app.entryArguments} result={call.data} fillsPage />
      </Suspense>
    </Stack>
  );
}

/** Calls a tool as an entrypoint, and shows its view. */
export function Entrypoint({ tool, file }: { tool: string; file?: string }) {
  return <Loaded query={useOpenedApp(tool, file)}>{(app) => app && <Launched app={app} />}</Loaded>;
}
