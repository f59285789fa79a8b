import { Badge, Button } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus, Ticket } from "lucide-react";
import { useState } from "react";
import { api, type Schema } from "../api/client";
import { Empty } from "../components/Empty";
import { PageHeader } from "../components/PageHeader";
import { ConfirmButton } from "../forms/ConfirmButton";
import { useMoment } from "../i18n";
import { Row } from "../lists/Row";
import { RowList } from "../lists/RowList";
import { useManages } from "../session/me";
import { useMessages as useSessionMessages } from "../session/messages";
import { IssueDialog } from "./IssueDialog";
import { useMessages } from "./messages";

function TokenRow({ token }: { token: Schema["Token"] }) {
  const [t, { roles }, moment, manages] = [useMessages(), useSessionMessages(), useMoment(), useManages()];
  const [now] = useState(Date.now);
  const { id, user, role, readonly } = token;
  const reach = token.plugin ?? token.scope?.join(", ");
  const expiry = token.expiresAt * 1000;
  const lapsed = expiry < now;
  const facts = [id, (lapsed ? t.expired : t.expires)(moment(expiry)), reach && t.only(reach)];
  return (
    <Row title={lapsed ? <s>{user}</s> : user} detail={facts.filter(Boolean).join(" · ")}>
      {lapsed && <Badge color="red">{t.lapsed}</Badge>}
      <Badge color={role === "administrator" && !lapsed ? "orange" : "gray"}>{roles[role]}</Badge>
      {readonly && role !== "readonly" && <Badge color="gray">{roles.readonly}</Badge>}
      {manages && (
        <ConfirmButton
          label={t.revoke}
          name={user}
          question={t.confirmRevoke(user)}
          consequence={t.revokeConsequence}
          action={() => api.DELETE("/api/v1/tokens/{id}", { params: { path: { id } } })}
        />
      )}
    </Row>
  );
}

export function TokensPage() {
  const t = useMessages();
  const [issuing, dialog] = useDisclosure();
  return (
    <>
      <PageHeader title={t.tokens} description={t.intro}>
        {useManages() && (
          <Button leftSection={<Plus size={16} />} onClick={dialog.open}>
            {t.newToken}
          </Button>
        )}
      </PageHeader>
      <RowList
        label={t.tokens}
        read={(query) => api.GET("/api/v1/tokens", { params: { query } })}
        empty={<Empty icon={Ticket} title={t.empty} hint={t.emptyHint} />}
      >
        {(token) => <TokenRow key={token.id} token={token} />}
      </RowList>
      {issuing && <IssueDialog onClose={dialog.close} />}
    </>
  );
}
