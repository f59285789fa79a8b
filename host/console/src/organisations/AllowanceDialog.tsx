import { Text, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { Loaded } from "../components/Loaded";
import { useWords } from "../components/messages";
import { ActionDialog } from "../forms/ActionDialog";
import { useManages } from "../session/me";
import { useMessages } from "./messages";

export function AllowanceDialog({ name, onClose }: { name: string; onClose: () => void }) {
  const [t, words, manages] = [useMessages(), useWords(), useManages()];
  const params = { path: { name } };
  const stored = useQuery({
    queryKey: ["organisation", name],
    queryFn: () => body(api.GET("/api/v1/organisations/{name}", { params })),
    gcTime: 0,
  });
  const [edited, setEdited] = useState<string>();
  const allowance = (edited ?? "").split("\n").flatMap((line) => line.trim() || []);
  return (
    <ActionDialog
      title={t.allowanceOf(name)}
      submitLabel={manages ? words.save : words.close}
      final={!manages}
      incomplete={manages && edited === undefined}
      action={async () => manages && (await api.PATCH("/api/v1/organisations/{name}", { params, body: { allowance } }))}
      onClose={onClose}
    >
      <Text size="sm">{t.allowanceHint}</Text>
      <Loaded query={stored}>
        {(organisation) => (
          <Textarea
            label={t.rights}
            description={t.rightsHint}
            placeholder="privateHttp:http://10.0.0.5:8080"
            className="code-input"
            autosize
            autoFocus
            minRows={4}
            spellCheck={false}
            readOnly={!manages}
            value={edited ?? organisation.allowance?.join("\n") ?? ""}
            onChange={(event) => setEdited(event.currentTarget.value)}
          />
        )}
      </Loaded>
    </ActionDialog>
  );
}
