import { Box, Button, Group, Text, Textarea, TextInput, Title } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { BadgeCheck, Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { Empty } from "../components/Empty";
import { useWords } from "../components/messages";
import { ActionDialog } from "../forms/ActionDialog";
import { ConfirmButton } from "../forms/ConfirmButton";
import { Row } from "../lists/Row";
import { RowList } from "../lists/RowList";
import { useManages } from "../session/me";
import { useMessages } from "./messages";

function TrustDialog({ onClose }: { onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [name, setName] = useState("");
  const [key, setKey] = useState("");
  return (
    <ActionDialog
      title={t.trustKey}
      submitLabel={t.trust}
      incomplete={!name.trim() || !key.trim()}
      action={() => api.POST("/api/v1/publishers", { body: { name: name.trim(), key: key.trim() } })}
      onClose={onClose}
    >
      <TextInput
        label={words.name}
        required
        data-autofocus
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <Textarea
        label={t.publicKey}
        description={t.publicKeyHint}
        className="code-input"
        required
        autosize
        minRows={3}
        spellCheck={false}
        value={key}
        onChange={(event) => setKey(event.currentTarget.value)}
      />
    </ActionDialog>
  );
}

export function Publishers() {
  const [t, manages] = [useMessages(), useManages()];
  const [trusting, dialog] = useDisclosure();
  return (
    <>
      <Group justify="space-between" mt={40} mb="md">
        <Box flex="1 1 320px">
          <Title order={2}>{t.publishers}</Title>
          <Text size="sm" c="dimmed">
            {t.publishersHint}
          </Text>
        </Box>
        {manages && (
          <Button variant="default" leftSection={<Plus size={16} />} onClick={dialog.open}>
            {t.trustKey}
          </Button>
        )}
      </Group>
      <RowList
        label={t.publishers}
        read={(query) => api.GET("/api/v1/publishers", { params: { query } })}
        empty={<Empty icon={BadgeCheck} title={t.noPublishers} />}
      >
        {({ name, key }) => (
          <Row key={name} title={name} detail={<code>{key}</code>}>
            {manages && (
              <ConfirmButton
                label={t.untrust}
                name={name}
                question={t.confirmUntrust(name)}
                consequence={t.untrustConsequence}
                action={() => api.DELETE("/api/v1/publishers/{name}", { params: { path: { name } } })}
              />
            )}
          </Row>
        )}
      </RowList>
      {trusting && <TrustDialog onClose={dialog.close} />}
    </>
  );
}
