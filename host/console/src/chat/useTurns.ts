import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { readConversation, runTurn } from "./agent";
import { ended, fromHistory, mayBeCut, withEvent, withWholeResults, type Entry } from "./entries";
import { useAppContexts } from "./useAppContexts";

/** A conversation as it grows. Leaving it stops its turn. */
export function useTurns(conversationId: string, earlier: Entry[]) {
  const queries = useQueryClient();
  const [entries, setEntries] = useState(earlier);
  const [running, setRunning] = useState(false);
  const { contexts, inform, delivered } = useAppContexts();
  const turn = useRef<AbortController>(null);
  useEffect(() => () => turn.current?.abort(), []);

  async function send(message: string) {
    const { signal } = (turn.current = new AbortController());
    setRunning(true);
    setEntries((before) => [...before, { kind: "user", text: message }]);
    try {
      const apps = Object.values(contexts);
      let cut = false;
      for await (const event of runTurn(conversationId, message, apps, signal)) {
        setEntries((before) => withEvent(before, event));
        if (event.type === "done") delivered(apps);
        cut ||= event.type === "tool_result" && mayBeCut(event.text);
      }
      if (cut) {
        const stored = fromHistory(await readConversation(conversationId));
        setEntries((before) => withWholeResults(before, stored));
      }
    } catch (error) {
      const last: Entry = signal.aborted ? { kind: "ending", reason: "stopped" } : { kind: "error", error };
      setEntries((before) => ended(before, last));
    }
    setRunning(false);
    await queries.invalidateQueries({ queryKey: ["conversations"] });
  }

  return {
    entries,
    running,
    contexts,
    inform,
    send: (message: string) => void send(message),
    stop: () => turn.current?.abort(),
  };
}
