import { Alert, Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { CircleAlert } from "lucide-react";
import { ApiError } from "../api/client";
import { useWords } from "./messages";

export function useErrorText(): (error: unknown) => string {
  const words = useWords();
  return (error) => {
    if (error instanceof ApiError && error.status === 0) return words.unreachable;
    if (error instanceof ApiError && error.status === 412) return words.conflict;
    return error instanceof Error ? error.message : String(error);
  };
}

/** Reports the failure of an action that has no form to show it in. */
export function useErrorToast(): (error: unknown) => void {
  const errorText = useErrorText();
  return (error) => void notifications.show({ color: "red", message: errorText(error), autoClose: 10_000 });
}

/** Shows an error in place, or nothing if there is none. */
export function Problem({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const words = useWords();
  const errorText = useErrorText();
  if (!error) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />}>
      <Group justify="space-between" align="flex-start">
        <Text size="sm" flex={1} style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {errorText(error)}
        </Text>
        {onRetry && (
          <Button size="compact-sm" variant="default" onClick={onRetry}>
            {words.retry}
          </Button>
        )}
      </Group>
    </Alert>
  );
}
