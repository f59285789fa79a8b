import { useState } from "react";
import type { ModelContext } from "../apps";

type Contexts = Record<string, ModelContext>;

/** What each view has given for the model, and the model has yet to read. */
export function useAppContexts() {
  const [contexts, setContexts] = useState<Contexts>({});
  const keep = (wanted: (view: string, context: ModelContext) => boolean, added?: Contexts) =>
    setContexts((before) => ({
      ...Object.fromEntries(Object.entries(before).filter(([view, context]) => wanted(view, context))),
      ...added,
    }));
  return {
    contexts,
    inform: (view: string, context?: ModelContext) => keep((other) => other !== view, context && { [view]: context }),
    /** The conversation now holds these. Any that a view has replaced meanwhile still waits. */
    delivered: (sent: ModelContext[]) => keep((_, context) => !sent.includes(context)),
  };
}
