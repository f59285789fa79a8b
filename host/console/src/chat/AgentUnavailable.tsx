import { Button } from "@mantine/core";
import { PowerOff } from "lucide-react";
import { Link } from "wouter";
import { ApiError } from "../api/client";
import { Empty } from "../components/Empty";
import { Problem } from "../components/Problem";
import { isAdministrator, useMe } from "../session/me";
import { AGENT } from "./agent";
import { useMessages } from "./messages";

/** Says why a read from the agent failed, and what to do. */
export function AgentUnavailable({ error, onRetry }: { error: Error; onRetry: () => void }) {
  const t = useMessages();
  const administrator = isAdministrator(useMe());
  if (!(error instanceof ApiError && error.status === 503)) return <Problem error={error} onRetry={onRetry} />;
  return (
    <Empty icon={PowerOff} title={t.agentOff} hint={t.agentOffHint}>
      {administrator && (
        <Button component={Link} href={`/plugins/${AGENT}`} variant="default">
          {t.openAgent}
        </Button>
      )}
    </Empty>
  );
}
