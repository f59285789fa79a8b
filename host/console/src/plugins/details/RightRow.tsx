import type { ReactNode } from "react";
import { Row } from "../../lists/Row";
import { useMessages } from "./messages";

export function RightRow({ right, children }: { right: string; children: ReactNode }) {
  const meanings: Partial<Record<string, string>> = useMessages().rights;
  return (
    <Row title={meanings[right.split(":")[0] ?? ""]} detail={<code>{right}</code>}>
      {children}
    </Row>
  );
}
