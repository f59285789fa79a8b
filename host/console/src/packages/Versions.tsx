import { Badge, Button, Checkbox } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useLocation } from "wouter";
import { api, body, type Schema } from "../api/client";
import { Loaded } from "../components/Loaded";
import { Panel } from "../components/Panel";
import { ActionDialog } from "../forms/ActionDialog";
import { ConfirmButton } from "../forms/ConfirmButton";
import { useMoment } from "../i18n";
import { Row } from "../lists/Row";
import { useManages } from "../session/me";
import { uninstall, type Installation } from "./installation";
import { useMessages } from "./messages";
import { Review } from "./Review";
import { UploadButton } from "./UploadButton";

function UpdateDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const t = useMessages();
  const params = { path: { id } };
  // Read once, so that the digest that is approved is that of the review on the screen.
  const review = useQuery({
    queryKey: ["waiting", id],
    queryFn: () => body(api.GET("/api/v1/packages/{id}/waiting", { params })),
    staleTime: "static",
    gcTime: 0,
  });
  const digest = review.data?.digest ?? "";
  return (
    <ActionDialog
      title={t.reviewUpdate}
      submitLabel={t.approveAndInstall}
      incomplete={!digest}
      action={() => api.POST("/api/v1/packages/{id}/approve", { params, body: { digest } })}
      onClose={onClose}
    >
      <Loaded query={review}>{(found) => <Review review={found} />}</Loaded>
    </ActionDialog>
  );
}

function RemoveButton({ id }: { id: string }) {
  const t = useMessages();
  const [, navigate] = useLocation();
  const [purge, setPurge] = useState(false);
  return (
    <ConfirmButton
      label={t.remove}
      name={id}
      question={t.confirmRemove(id)}
      consequence={t.removeConsequence}
      action={() => uninstall(id, purge).then(() => navigate("/packages", { replace: true }))}
      onClose={() => setPurge(false)}
    >
      <Checkbox label={t.alsoPurge} checked={purge} onChange={(event) => setPurge(event.currentTarget.checked)} />
    </ConfirmButton>
  );
}

export function Versions({ installation }: { installation: Installation }) {
  const [t, moment, manages] = [useMessages(), useMoment(), useManages()];
  const [reviewing, dialog] = useDisclosure();
  const { id } = installation;
  const params = { path: { id } };
  const row = (which: keyof typeof t.releases, color: string, actions: (release: Schema["Release"]) => ReactNode) => {
    const release = installation[which];
    if (!release) return null;
    const { version, uploadedAt, uploadedBy, publisher, source } = release;
    const facts = [moment(uploadedAt), uploadedBy, publisher ? t.signed : t.unsigned, source];
    return (
      <Row title={version} detail={facts.filter(Boolean).join(" · ")}>
        <Badge color={color}>{t.releases[which]}</Badge>
        {manages && actions(release)}
      </Row>
    );
  };
  return (
    <Panel title={t.versions} description={t.versionsHint} actions={<UploadButton />}>
      <div role="list">
        {row("waiting", "orange", ({ version }) => (
          <>
            <Button size="xs" onClick={dialog.open}>
              {t.reviewUpdate}
            </Button>
            <ConfirmButton
              label={t.decline}
              name={version}
              question={t.confirmDecline(version)}
              consequence={t.declineConsequence}
              action={() => api.DELETE("/api/v1/packages/{id}/waiting", { params })}
            />
          </>
        ))}
        {row("current", "green", () => (
          <RemoveButton id={id} />
        ))}
        {row("previous", "gray", ({ version }) => (
          <ConfirmButton
            label={t.rollBack}
            name={version}
            question={t.confirmRollBack(version)}
            consequence={t.rollBackConsequence}
            action={() => api.POST("/api/v1/packages/{id}/rollback", { params })}
          />
        ))}
      </div>
      {reviewing && <UpdateDialog id={id} onClose={dialog.close} />}
    </Panel>
  );
}
