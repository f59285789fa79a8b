import { Anchor, Badge } from "@mantine/core";
import { Package } from "lucide-react";
import { Link } from "wouter";
import { api } from "../api/client";
import { Empty } from "../components/Empty";
import { PageHeader } from "../components/PageHeader";
import { ConfirmButton } from "../forms/ConfirmButton";
import { Row } from "../lists/Row";
import { RowList } from "../lists/RowList";
import { useManages } from "../session/me";
import { uninstall, type Installation } from "./installation";
import { useMessages } from "./messages";
import { Publishers } from "./Publishers";
import { UploadButton } from "./UploadButton";

function PackageRow({ installation: { id, current, waiting } }: { installation: Installation }) {
  const [t, manages] = [useMessages(), useManages()];
  if (!current) {
    return (
      <Row title={id} detail={t.dataKept}>
        {manages && (
          <ConfirmButton
            label={t.purge}
            name={id}
            question={t.confirmPurge(id)}
            consequence={t.purgeConsequence}
            action={() => uninstall(id, true)}
          />
        )}
      </Row>
    );
  }
  const link = (
    <Anchor component={Link} href={`/plugins/${id}/versions`} inherit>
      {id}
    </Anchor>
  );
  return (
    <Row title={link} detail={current.version}>
      {waiting && <Badge color="orange">{t.updateWaits}</Badge>}
      <Badge color={current.publisher ? "green" : "gray"}>{current.publisher ? t.signed : t.unsigned}</Badge>
    </Row>
  );
}

export function PackagesPage() {
  const t = useMessages();
  return (
    <>
      <PageHeader title={t.packages} description={t.intro}>
        <UploadButton variant="filled" />
      </PageHeader>
      <RowList
        label={t.packages}
        read={(query) => api.GET("/api/v1/packages", { params: { query } })}
        empty={<Empty icon={Package} title={t.empty} hint={t.emptyHint} />}
      >
        {(installation) => <PackageRow key={installation.id} installation={installation} />}
      </RowList>
      <Publishers />
    </>
  );
}
