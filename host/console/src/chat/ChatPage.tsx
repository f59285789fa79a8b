import { Box, Button, Drawer, Text } from "@mantine/core";
import { useDisclosure, useMediaQuery } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Cpu, History as HistoryIcon, Plus } from "lucide-react";
import { useEffect, useMemo, useState, type ReactNode } from "react";
import { useLocation, useParams } from "wouter";
import { decode, NEW_CONVERSATION } from "../apps";
import { Empty } from "../components/Empty";
import { HeaderButton } from "../components/HeaderButton";
import { Loaded, Loading } from "../components/Loaded";
import { useWords } from "../components/messages";
import { PageHeader } from "../components/PageHeader";
import { useManages } from "../session/me";
import { readConversation, useAgent } from "./agent";
import { AgentUnavailable } from "./AgentUnavailable";
import { AppBeside, AppMenu } from "./AppBeside";
import { openBeside, useThreadApps } from "./beside";
import classes from "./chat.module.css";
import { fromHistory } from "./entries";
import { History } from "./History";
import { useMessages } from "./messages";
import { ModelDialog } from "./ModelDialog";
import { Thread } from "./Thread";

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
function newId(): string {
  return crypto.getRandomValues(new BigUint64Array(2)).join("-");
}

interface Props {
  id: string;
  stored: boolean;
  blocker: ReactNode;
  beside: ReactNode;
}

function Conversation({ id, stored, blocker, beside }: Props) {
  const [, navigate] = useLocation();
  // A new conversation gets its address with its first message, and is not read back then.
  const [resumed] = useState(stored);
  const earlier = useQuery({
    queryKey: ["conversation", id],
    queryFn: async () => fromHistory(await readConversation(id)),
    enabled: resumed,
    staleTime: "static",
    gcTime: 0,
  });
  if (resumed && !earlier.data) {
    return (
      <Box className={classes.thread} p="md">
        <Loaded query={earlier}>{() => null}</Loaded>
      </Box>
    );
  }
  return (
    <Thread
      id={id}
      earlier={earlier.data ?? []}
      blocker={blocker}
      beside={beside}
      onSend={() => navigate(`/chat/${id}`, { replace: true })}
    />
  );
}

/** The conversation that the address names. An address may also name an app to open beside it. */
function useAddress(): { id: string; stored?: string } {
  const [, navigate] = useLocation();
  const { id: named, app } = useParams<{ id?: string; app?: string }>();
  const stored = named === NEW_CONVERSATION ? undefined : named;
  const id = useMemo(() => stored ?? newId(), [stored]);
  useEffect(() => {
    if (!app) return;
    openBeside(id, decode(app));
    navigate(stored ? `/chat/${stored}` : "/chat", { replace: true });
  }, [app, id, stored, navigate]);
  return { id, stored };
}

export function ChatPage() {
  const [t, words] = [useMessages(), useWords()];
  const manages = useManages();
  const { id, stored } = useAddress();
  const { apps, beside } = useThreadApps(id);
  const status = useAgent<{ configured: boolean; model?: string }>("status");
  const wide = useMediaQuery("(min-width: 70em)", true, { getInitialValueInEffect: false }) && !beside;
  const [historyOpen, history] = useDisclosure();
  const [choosing, modelDialog] = useDisclosure();

  if (!status.data) {
    return (
      <>
        <PageHeader title={t.chat} />
        {status.error ? <AgentUnavailable error={status.error} onRetry={() => void status.refetch()} /> : <Loading />}
      </>
    );
  }
  const blocker = !status.data.configured && (
    <Empty icon={Cpu} title={t.noModel} hint={manages ? t.noModelHint : t.askAdministrator}>
      {manages && <Button onClick={modelDialog.open}>{t.setUpModel}</Button>}
    </Empty>
  );
  const list = <History current={id} onPick={history.close} />;
  return (
    <div className={classes.page}>
      <PageHeader title={t.chat} description={status.data.model} compact>
        {manages && !blocker && <HeaderButton icon={Cpu} label={t.model} onClick={modelDialog.open} />}
        <AppMenu conversation={id} apps={apps} />
        {!wide && <HeaderButton icon={HistoryIcon} label={t.history} onClick={history.open} />}
        {stored && <HeaderButton icon={Plus} label={t.newChat} href="/chat" variant="filled" />}
      </PageHeader>
      <div className={classes.panes}>
        <Conversation
          key={id}
          id={id}
          stored={stored !== undefined}
          blocker={blocker}
          beside={beside && <AppBeside key={beside.tool} conversation={id} app={beside} />}
        />
        {wide ? (
          <Box className={classes.history}>
            <Text size="sm" fw={600} p="xs" pt={0}>
              {t.history}
            </Text>
            {list}
          </Box>
        ) : (
          <Drawer
            opened={historyOpen}
            onClose={history.close}
            title={t.history}
            position="right"
            size="xs"
            closeButtonProps={{ "aria-label": words.close }}
          >
            {list}
          </Drawer>
        )}
      </div>
      {choosing && <ModelDialog onClose={modelDialog.close} />}
    </div>
  );
}
