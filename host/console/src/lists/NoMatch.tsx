import { Button } from "@mantine/core";
import { SearchX } from "lucide-react";
import { Empty } from "../components/Empty";
import { useMessages } from "./messages";

export function NoMatch({ onClear }: { onClear: () => void }) {
  const t = useMessages();
  return (
    <Empty icon={SearchX} title={t.noMatch}>
      <Button variant="default" onClick={onClear}>
        {t.clearFilters}
      </Button>
    </Empty>
  );
}
