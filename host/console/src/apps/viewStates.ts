import { useMe } from "../session/me";

type State = Record<string, unknown> | null;

/** Where an entrypoint's view is shown. */
export interface Place {
  tool: string;
  file?: string;
  conversation?: string;
}

/** What the view at one place has handed over with `ui/set-view-state`. */
export interface KeptState {
  get: () => State;
  set: (state: State) => void;
}

/** States outlive their views, and a session that lapses, so that neither loses unsaved work. */
const states = new Map<string, { state: State; ofFile: boolean }>();
addEventListener("beforeunload", (event) => {
  if ([...states.values()].some(({ ofFile }) => ofFile)) event.preventDefault();
});

export function useKeptStates(): (place: Place) => KeptState {
  const { user } = useMe();
  return ({ tool, file, conversation }) => {
    const key = JSON.stringify([user, tool, file, conversation]);
    return {
      get: () => states.get(key)?.state ?? null,
      set: (state) => {
        if (state) states.set(key, { state, ofFile: Boolean(file) });
        else states.delete(key);
      },
    };
  };
}
