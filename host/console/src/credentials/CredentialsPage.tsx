import { Badge, Button, PasswordInput, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { api, type Schema } from "../api/client";
import { Empty } from "../components/Empty";
import { useWords } from "../components/messages";
import { PageHeader } from "../components/PageHeader";
import { ActionDialog } from "../forms/ActionDialog";
import { ConfirmButton } from "../forms/ConfirmButton";
import { useMoment } from "../i18n";
import { Row } from "../lists/Row";
import { RowList } from "../lists/RowList";
import { Authorize } from "../plugins/details/Authorize";
import { useMe } from "../session/me";
import { useMessages } from "./messages";

type Credential = Schema["Credential"];

const COLOURS = { missing: "gray", set: "green", expired: "orange", outdated: "orange" };

function KeyDialog({ credential, onClose }: { credential: Credential; onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [key, setKey] = useState("");
  const { plugin: id, name, description, origin } = credential;
  return (
    <ActionDialog
      title={t.keyFor(name ?? id)}
      submitLabel={words.save}
      incomplete={!key.trim()}
      action={() =>
        api.PUT("/api/v1/plugins/{id}/credential", { params: { path: { id } }, body: { apiKey: key.trim() } })
      }
      onClose={onClose}
    >
      {description && <Text size="sm">{description}</Text>}
      <PasswordInput
        label={t.apiKey}
        description={t.sentTo(origin ?? "")}
        autoComplete="new-password"
        data-autofocus
        value={key}
        onChange={(event) => setKey(event.currentTarget.value)}
      />
    </ActionDialog>
  );
}

function CredentialRow({ credential }: { credential: Credential }) {
  const [t, moment, me] = [useMessages(), useMoment(), useMe()];
  const [entering, dialog] = useDisclosure();
  const { plugin: id, kind, state, description, origin, savedAt } = credential;
  const [name, params, isGiven] = [credential.name ?? id, { path: { id } }, state !== "missing"];
  const mayChange = !me.readonly && !me.scope;
  const facts = [origin ? t.sentTo(origin) : t.noAddress, savedAt && t.saved(moment(savedAt))];
  const detail = (
    <>
      <div>{description}</div>
      {facts.filter(Boolean).join(" · ")}
    </>
  );
  const give =
    kind === "oauth" ? (
      <Authorize
        label={isGiven ? t.reconnect : t.connect}
        start={() => api.POST("/api/v1/plugins/{id}/credential/authorize", { params })}
      />
    ) : (
      <Button size="xs" variant="default" onClick={dialog.open}>
        {isGiven ? t.replaceKey : t.setKey}
      </Button>
    );
  return (
    <Row title={name} detail={detail}>
      <Badge color={COLOURS[state]}>{t.states[state]}</Badge>
      {mayChange && origin && give}
      {mayChange && isGiven && (
        <ConfirmButton
          label={t.remove}
          name={name}
          question={t.confirmRemove(name)}
          consequence={t.removeConsequence}
          action={() => api.DELETE("/api/v1/plugins/{id}/credential", { params })}
        />
      )}
      {entering && <KeyDialog credential={credential} onClose={dialog.close} />}
    </Row>
  );
}

export function CredentialsPage() {
  const t = useMessages();
  return (
    <>
      <PageHeader title={t.credentials} description={t.intro} />
      <RowList
        label={t.credentials}
        read={(query) => api.GET("/api/v1/credentials", { params: { query } })}
        empty={<Empty icon={KeyRound} title={t.empty} />}
      >
        {(credential) => <CredentialRow key={credential.plugin} credential={credential} />}
      </RowList>
    </>
  );
}
