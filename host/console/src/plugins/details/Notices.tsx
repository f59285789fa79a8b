import { Alert, Button, Group, Stack, Text } from "@mantine/core";
import { CircleAlert, ShieldAlert, Unplug } from "lucide-react";
import { api } from "../../api/client";
import { useManages } from "../../session/me";
import { useMessages as usePluginMessages } from "../messages";
import { about, type Plugin } from "../plugin";
import { Authorize } from "./Authorize";
import { useMessages } from "./messages";

/** What keeps a plugin from working, above whichever tab is open. */
export function Notices({ plugin, onReview }: { plugin: Plugin; onReview?: () => void }) {
  const t = useMessages();
  const manages = useManages();
  const { conditions } = usePluginMessages();
  const { problems, health, rights, stale } = plugin;
  const unapproved = rights.pending.length > 0;
  return (
    <Stack gap="xs" className="notices">
      {problems.length > 0 && (
        <Alert
          color={problems.some(({ severity }) => severity === "error") ? "red" : "orange"}
          title={stale ? t.stale : t.problems}
          icon={<CircleAlert size={18} />}
        >
          <Stack gap="xs" mah={240} style={{ overflowY: "auto", overflowWrap: "anywhere" }}>
            {problems.map(({ file, line, column, message, help }, index) => (
              <div key={index}>
                <Text size="sm" fw={500}>
                  {message}
                </Text>
                <Text size="sm">{help}</Text>
                <Text size="xs" ff="monospace">{`${file}:${line}:${column}`}</Text>
              </div>
            ))}
          </Stack>
        </Alert>
      )}
      {unapproved && onReview && (
        <Alert color="orange" icon={<ShieldAlert size={18} />}>
          <Group justify="space-between" align="flex-start">
            {t.waiting}
            <Button size="compact-sm" variant="default" onClick={onReview}>
              {t.review}
            </Button>
          </Group>
        </Alert>
      )}
      {!unapproved && health && "reason" in health && (
        <Alert
          color={health.state === "failing" ? "red" : "orange"}
          title={conditions[health.state]}
          icon={<Unplug size={18} />}
        >
          <Group justify="space-between" align="flex-start">
            {health.reason}
            {health.state === "needsAuthorization" && manages && (
              <Authorize
                label={t.signIn}
                start={() => api.POST("/api/v1/plugins/{id}/authorize", { params: about(plugin) })}
              />
            )}
          </Group>
        </Alert>
      )}
    </Stack>
  );
}
