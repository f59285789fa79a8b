import { lazy, Suspense } from "react";
import { ApiError, type Schema } from "../api/client";
import { Problem } from "../components/Problem";
import { useOpenedApp } from "./queries";

export const AppFrame = lazy(() => import("./AppFrame"));

interface Props {
  /** The tool's canonical name, wire name or stable id. */
  tool: string;
  arguments: Record<string, unknown>;
  /** Left out while the call runs. */
  result?: Schema["ToolResult"];
}

/** The view of one tool call, or nothing if the tool has none. Give each call a `key` of its own. */
export function ToolApp({ tool, arguments: input, result }: Props) {
  const opened = useOpenedApp(tool);
  // An old conversation may name a tool that is gone.
  if (opened.error instanceof ApiError && opened.error.status === 404) return null;
  return (
    <Suspense>
      <Problem error={opened.error} onRetry={() => void opened.refetch()} />
      {opened.data && <AppFrame app={opened.data} input={input} result={result} />}
    </Suspense>
  );
}
