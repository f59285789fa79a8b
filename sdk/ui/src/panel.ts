import { createMicroClient, fetchQuickChips, type AgentOptions, type MicroEvent, type Scope } from "./client.js";
import { followHost } from "./host.js";
import { labelsFor, type Labels } from "./labels.js";
import { View, type State } from "./view.js";

export interface MicroPanelOptions extends AgentOptions {
  pluginId: string;
  /** What the user is looking at, as JSON or a promise of it. It is called for each request. */
  context?: () => unknown;
  /** How to answer, as any JSON. */
  hints?: unknown;
  scope?: Scope;
  /** One-click prompts. By default, those of the skills that match `scope`. */
  quickChips?: readonly string[];
  /** Gets a complete answer when the user accepts it. Change the draft here, and leave saving to the user. */
  onApply: (text: string) => void;
  /** Replaces some of the panel's own words. */
  labels?: Partial<Labels>;
}

/** Removes the panel and stops its request. Call it, or its `dispose`. */
export interface MicroPanel {
  (): void;
  dispose: () => void;
}

/** Adds a button to `container`, which opens a pop-up that asks the agent for a suggestion. */
export function mountMicroPanel(container: Element, options: MicroPanelOptions): MicroPanel {
  const [view, client, mounted] = [new View(), createMicroClient(options), new AbortController()];
  let state: State = { phase: "idle", answer: "", error: "" };
  let abort: (() => void) | undefined;

  const labels = (): Labels => ({
    ...labelsFor(view.root.closest("[lang]")?.getAttribute("lang") ?? navigator.language),
    ...options.labels,
  });
  const update = (change: Partial<State> = {}) => {
    state = { ...state, ...change };
    view.show(state, labels());
  };
  const fail = (error: unknown) => {
    update({ phase: "idle", error: error instanceof Error ? error.message : String(error) });
  };
  const stop = () => {
    abort?.();
    if (state.phase === "running") update({ phase: "idle" });
  };

  function receive(event: MicroEvent) {
    if (event.type === "text_delta") update({ answer: state.answer + event.text });
    else if (event.type === "error") fail(event.code === "not_configured" ? labels().notConfigured : event.message);
    else if (event.stopReason === "end_turn" && state.answer.trim()) update({ phase: "ready" });
    else fail(labels().incomplete);
  }

  async function ask(message: string) {
    if (!message.trim()) return;
    stop();
    const asking = new AbortController();
    abort = asking.abort.bind(asking);
    view.input.value = message;
    view.input.focus();
    update({ phase: "running", answer: "", error: "" });
    try {
      const context = await options.context?.();
      if (asking.signal.aborted) return;
      abort = client.run({ message, context, hints: options.hints, scope: options.scope }, receive);
    } catch (error) {
      if (!asking.signal.aborted) fail(error);
    }
  }

  async function offerChips() {
    // The panel works without chips, and whatever kept them away is reported when the user asks something.
    const chips = options.quickChips ?? (await fetchQuickChips(options).catch(() => []));
    view.showChips(chips, (chip) => void ask(chip));
  }

  view.popup.addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") {
      stop();
      return;
    }
    // An earlier answer was written for an earlier draft.
    update({ phase: "idle", answer: "", error: "" });
    view.place();
    void offerChips();
  });
  view.input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) void ask(view.input.value);
  };
  view.send.onclick = () => {
    if (state.phase === "running") stop();
    else void ask(view.input.value);
  };
  view.apply.onclick = () => {
    view.popup.hidePopover();
    view.input.value = "";
    options.onApply(state.answer.trim());
  };
  for (const moved of ["resize", "scroll"]) {
    addEventListener(moved, view.place.bind(view), { signal: mounted.signal, capture: true, passive: true });
  }
  container.append(view.root);
  const unfollow = followHost(view.root, update);

  const dispose = () => {
    stop();
    unfollow();
    mounted.abort();
    view.root.remove();
  };
  return Object.assign(dispose, { dispose });
}
