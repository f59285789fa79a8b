import { Button, Text } from "@mantine/core";
import { use } from "react";
import { Link } from "wouter";
import { isAdministrator, MeContext } from "../session/me";
import { advisedTab } from "./advice";
import { useWords } from "./messages";

/** Leads to the page that mends this error, if there is one. */
export function Remedy({ error }: { error: string }) {
  const [words, me, advised] = [useWords(), use(MeContext), advisedTab(error)];
  if (!advised || !me) return null;
  if (!isAdministrator(me) || me.readonly) return <Text size="sm">{words.askAdministrator}</Text>;
  return (
    <Button component={Link} href={`/plugins/${advised.plugin}/${advised.tab}`} size="compact-sm" w="fit-content">
      {words.remedies[advised.tab]}
    </Button>
  );
}
