import { ActionIcon, Group, Text, useComputedColorScheme } from "@mantine/core";
import type { AppBridge, McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import { Maximize2, Minimize2 } from "lucide-react";
import { use, useEffect, useEffectEvent, useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import type { Schema } from "../api/client";
import { resultWithoutAdvice } from "../components/advice";
import { Problem } from "../components/Problem";
import { useLanguage } from "../i18n";
import { connect, type Surroundings } from "./connection";
import { useConsent } from "./Consent";
import { CurrentConversation } from "./conversation";
import "./frame.css";
import { useMessages } from "./messages";
import type { KeptState } from "./viewStates";

const MAX_INLINE_HEIGHT = 720;
const START_MS = 15_000;

export interface AppFrameProps {
  app: Schema["OpenedApp"];
  input: Record<string, unknown>;
  /** Left out while the call runs. */
  result?: Schema["ToolResult"];
  /** Whether it has a page or a pane to itself, as an entrypoint does. */
  fillsPage?: boolean;
  kept?: KeptState;
}

function useHostContext(app: Schema["OpenedApp"], fullscreen: boolean, fillsPage: boolean): McpUiHostContext {
  const [theme, locale] = [useComputedColorScheme("light", { getInitialValueInEffect: false }), useLanguage()];
  return useMemo(
    () => ({
      theme,
      locale,
      platform: "web",
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      displayMode: fullscreen ? "fullscreen" : "inline",
      availableDisplayModes: fillsPage ? ["fullscreen"] : ["inline", "fullscreen"],
      containerDimensions: fullscreen ? {} : { maxHeight: MAX_INLINE_HEIGHT },
      toolInfo: { tool: { name: app.name, title: app.title, inputSchema: { ...app.inputSchema, type: "object" } } },
    }),
    [app, theme, locale, fullscreen, fillsPage],
  );
}

/** One view, for one call. It is loaded on demand, since the protocol's library is large. */
export default function AppFrame({ app, input, result, fillsPage = false, kept }: AppFrameProps) {
  const t = useMessages();
  const holder = useRef<HTMLDivElement>(null);
  // In a new object each time, since a view that reloads itself needs its input again.
  const [started, setStarted] = useState<{ bridge: AppBridge }>();
  const [overdue, setOverdue] = useState(false);
  const [height, setHeight] = useState(240);
  const [expanded, setExpanded] = useState(false);
  const [ask, consentDialog] = useConsent(app.plugin);
  const [id, conversation] = [useId(), use(CurrentConversation)];
  const context = useHostContext(app, fillsPage || expanded, fillsPage);

  const surroundings = useEffectEvent((): Surroundings => ({
    ask,
    conversation: conversation && {
      ...conversation,
      inform: (given) => conversation.inform(id, given && { app: app.title, plugin: app.plugin, ...given }),
    },
    context,
    kept,
    onReady: (bridge) => setStarted({ bridge }),
    onHeight: (wanted) => setHeight(Math.min(Math.ceil(wanted), MAX_INLINE_HEIGHT)),
    onDisplayMode: (mode) => {
      setExpanded(mode === "fullscreen");
      return fillsPage || mode === "fullscreen" ? "fullscreen" : "inline";
    },
  }));
  // A layout effect ends while the frame is still in the document.
  useLayoutEffect(() => connect(holder.current as HTMLElement, app, () => surroundings()), [app]);
  const withdrawContext = useEffectEvent(() => conversation?.inform(id, undefined));
  useEffect(() => () => withdrawContext(), []);
  useEffect(() => {
    const timer = setTimeout(() => setOverdue(true), START_MS);
    return () => clearTimeout(timer);
  }, []);

  const sendInput = useEffectEvent((bridge: AppBridge) => void bridge.sendToolInput({ arguments: input }));
  const sendResult = useEffectEvent(
    (bridge: AppBridge) => void bridge.sendToolResult((result && resultWithoutAdvice(result)) as never),
  );
  const finished = result !== undefined;
  useEffect(() => started?.bridge.setHostContext(context), [started, context]);
  useEffect(() => started && sendInput(started.bridge), [started]);
  useEffect(() => {
    if (started && finished) sendResult(started.bridge);
  }, [started, finished]);

  const place = fillsPage ? "page" : expanded ? "expanded" : "inline";
  const toggle = expanded ? t.shrink : t.expand;
  return (
    <section
      className="app-frame"
      aria-label={app.title}
      data-place={place}
      data-border={app.prefersBorder || undefined}
    >
      {!fillsPage && (
        <Group px="sm" py={4} wrap="nowrap" bg="var(--sunken)">
          <Text size="xs" c="dimmed" truncate flex={1}>
            {app.title} · {app.plugin}
          </Text>
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label={toggle}
            title={toggle}
            onClick={() => setExpanded(!expanded)}
          >
            {expanded ? <Minimize2 size={15} /> : <Maximize2 size={15} />}
          </ActionIcon>
        </Group>
      )}
      {overdue && !started && <Problem error={t.silent} />}
      <div ref={holder} className="app-frame-holder" style={place === "inline" ? { height } : undefined} />
      {consentDialog}
    </section>
  );
}
