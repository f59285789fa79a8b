import { Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Suspense, useId } from "react";
import { api, body, type Schema } from "../api/client";
import { failureOf } from "../components/advice";
import { Loaded, Loading } from "../components/Loaded";
import { Problem } from "../components/Problem";
import { Remedy } from "../components/Remedy";
import { useOpenedApp } from "./queries";
import { AppFrame } from "./ToolApp";
import { useKeptStates, type KeptState, type Place } from "./viewStates";

function Launched({ app, kept }: { app: Schema["OpenedApp"]; kept: KeptState }) {
  const call = useQuery({
    queryKey: ["apps", "launched", useId()],
    queryFn: () => body(api.POST("/api/v1/apps/launch", { body: app.view })),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Stack>
      <Problem error={call.error} onRetry={() => void call.refetch()} />
      <Remedy error={failureOf(call.data)} />
      <Suspense fallback={<Loading />}>
        <AppFrame app={app} input={app.entryArguments} result={call.data} kept={kept} fillsPage />
      </Suspense>
    </Stack>
  );
}

/** Calls a tool as an entrypoint, and shows its view. */
export function Entrypoint(place: Place) {
  const kept = useKeptStates()(place);
  return (
    <Loaded query={useOpenedApp(place.tool, place.file)}>{(app) => app && <Launched app={app} kept={kept} />}</Loaded>
  );
}
