import { Alert, Badge, Stack, Text } from "@mantine/core";
import type { Schema } from "../api/client";
import { Row } from "../lists/Row";
import { RightRow } from "../plugins/details/RightRow";
import { isUntrusted } from "./installation";
import { useMessages } from "./messages";

/** What a package is, who signed it and what it asks for. */
export function Review({ review }: { review: Schema["PackageReview"] }) {
  const t = useMessages();
  const { id, name, description, version, replaces, publisher, rights } = review;
  const warnings = [isUntrusted(review) && t.untrustedHint, review.downgrade && t.downgrade, ...review.warnings];
  return (
    <Stack gap="xs">
      <div role="list">
        <Row title={name ?? id} detail={[name && id, description].filter(Boolean).join(" · ")}>
          <Badge color="gray">{replaces ? `${replaces} → ${version}` : version}</Badge>
        </Row>
        <Row
          title={publisher?.name ? t.signedBy(publisher.name) : t.noPublisher}
          detail={publisher ? <code>{publisher.key}</code> : t.unsignedHint}
        >
          <Badge color={publisher?.trusted ? "green" : "orange"}>
            {publisher ? (publisher.trusted ? t.signed : t.untrusted) : t.unsigned}
          </Badge>
        </Row>
      </div>
      {warnings.filter(Boolean).map((warning, index) => (
        <Alert key={index} color="orange" p="xs">
          {warning}
        </Alert>
      ))}
      <Text size="sm" fw={600}>
        {rights.length ? t.asksFor : t.asksForNothing}
      </Text>
      <div role="list" aria-label={t.asksFor}>
        {rights.map((asked) => (
          <RightRow key={`${asked.plugin} ${asked.right}`} right={asked.right}>
            {asked.plugin !== id && <Badge color="gray">{asked.plugin}</Badge>}
            {replaces && asked.new && <Badge color="orange">{t.newRight}</Badge>}
          </RightRow>
        ))}
      </div>
    </Stack>
  );
}
