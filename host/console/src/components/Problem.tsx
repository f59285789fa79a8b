import { Alert, Button, Group, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { CircleAlert } from "lucide-react";
import { withoutAdvice } from "./advice";
import { useErrorText } from "./errors";
import { useWords } from "./messages";
import { Remedy } from "./Remedy";

/** Reports the failure of an action that has no form to show it in. */
export function useErrorToast(): (error: unknown) => void {
  const errorText = useErrorText();
  return (error) => {
    const { headline, detail } = errorText(error);
    notifications.show({ color: "red", title: headline, message: detail, autoClose: 10_000 });
  };
}

/** Shows an error in place, or nothing if there is none. */
export function Problem({ error, onRetry }: { error: unknown; onRetry?: () => void }) {
  const words = useWords();
  const errorText = useErrorText();
  if (!error) return null;
  const { headline, detail } = errorText(error);
  return (
    <Alert color="red" title={headline} icon={<CircleAlert size={18} />}>
      <Group justify="space-between" align="flex-start">
        <Text size="sm" flex="1 1 200px" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {withoutAdvice(detail)}
        </Text>
        <Remedy error={detail} />
        {onRetry && (
          <Button size="compact-sm" variant="default" onClick={onRetry}>
            {words.retry}
          </Button>
        )}
      </Group>
    </Alert>
  );
}
