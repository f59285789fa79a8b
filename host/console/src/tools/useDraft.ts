import { useState } from "react";
import { session } from "../session/session";
import { draftOf, type Draft } from "./draft";
import type { Tool } from "./tool";

interface Edit {
  /** The version that editing began from, which is what If-Match must name. */
  base: Tool | undefined;
  draft: Draft;
}

/** Unsaved work outlives its page, so that following a link loses nothing. */
const unsaved = new Map<string, Edit>();
addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});
session.subscribe(() => unsaved.clear());

/** The tool as it is being edited. Until the first change, it follows the host's version. */
export function useDraft(key: string, tool: Tool | undefined) {
  const [edit, setEdit] = useState(unsaved.get(key));
  const current = edit ?? { base: tool, draft: draftOf(tool) };
  const discard = () => {
    unsaved.delete(key);
    setEdit(undefined);
  };
  const update = (change: Partial<Draft>) => {
    const next = { ...current, draft: { ...current.draft, ...change } };
    if (JSON.stringify(next.draft) === JSON.stringify(draftOf(next.base))) {
      discard();
    } else {
      unsaved.set(key, next);
      setEdit(next);
    }
  };
  return { ...current, dirty: !!edit, update, discard };
}
