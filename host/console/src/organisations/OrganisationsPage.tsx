import { Badge, Button, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api } from "../api/client";
import { consoleOf, DEFAULT_ORGANISATION } from "../api/place";
import { useWords } from "../components/messages";
import { PageHeader } from "../components/PageHeader";
import { ActionDialog } from "../forms/ActionDialog";
import { ConfirmButton } from "../forms/ConfirmButton";
import { Row } from "../lists/Row";
import { RowList } from "../lists/RowList";
import { useManages, useMe } from "../session/me";
import { AllowanceDialog } from "./AllowanceDialog";
import { useMessages } from "./messages";

function CreateDialog({ onClose }: { onClose: () => void }) {
  const [t, words] = [useMessages(), useWords()];
  const [name, setName] = useState("");
  return (
    <ActionDialog
      title={t.newOrganisation}
      submitLabel={words.create}
      incomplete={!name.trim()}
      action={() => api.POST("/api/v1/organisations", { body: { name: name.trim() } })}
      onClose={onClose}
    >
      <TextInput
        label={words.name}
        description={t.nameHint}
        required
        data-autofocus
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
    </ActionDialog>
  );
}

function DeleteButton({ name }: { name: string }) {
  const [t, words] = [useMessages(), useWords()];
  const [typed, setTyped] = useState("");
  return (
    <ConfirmButton
      label={words.delete}
      name={name}
      question={t.confirmDelete(name)}
      consequence={t.deleteConsequence}
      incomplete={typed.trim() !== name}
      action={() => api.DELETE("/api/v1/organisations/{name}", { params: { path: { name } } })}
      onClose={() => setTyped("")}
    >
      <TextInput
        label={t.typeName}
        data-autofocus
        value={typed}
        onChange={(event) => setTyped(event.currentTarget.value)}
      />
    </ConfirmButton>
  );
}

function OrganisationRow({ name }: { name: string }) {
  const [t, manages] = [useMessages(), useManages()];
  const [allowing, dialog] = useDisclosure();
  const isCurrent = useMe().organisation === name;
  const isDefault = name === DEFAULT_ORGANISATION;
  const small = { size: "xs", variant: "default" };
  return (
    <Row title={name} detail={isDefault && t.operatorsOwn}>
      {isCurrent ? (
        <Badge color="green">{t.current}</Badge>
      ) : (
        <Button {...small} component="a" href={consoleOf(name)} aria-label={t.switchTo(name)}>
          {t.open}
        </Button>
      )}
      {!isDefault && (
        <Button {...small} aria-label={t.allowanceOf(name)} onClick={dialog.open}>
          {t.allowance}
        </Button>
      )}
      {manages && !isDefault && !isCurrent && <DeleteButton name={name} />}
      {allowing && <AllowanceDialog name={name} onClose={dialog.close} />}
    </Row>
  );
}

export function OrganisationsPage() {
  const t = useMessages();
  const [creating, dialog] = useDisclosure();
  return (
    <>
      <PageHeader title={t.organisations} description={t.intro}>
        {useManages() && (
          <Button leftSection={<Plus size={16} />} onClick={dialog.open}>
            {t.newOrganisation}
          </Button>
        )}
      </PageHeader>
      <RowList label={t.organisations} read={(query) => api.GET("/api/v1/organisations", { params: { query } })}>
        {({ name }) => <OrganisationRow key={name} name={name} />}
      </RowList>
      {creating && <CreateDialog onClose={dialog.close} />}
    </>
  );
}
