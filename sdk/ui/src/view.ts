import type { Labels } from "./labels.js";
import { STYLES } from "./styles.js";

const GAP = 8;
/** Below the button the pop-up leaves the draft in view, so it goes there if it has this many pixels. */
const ROOM_NEEDED = 140;

export interface State {
  phase: "idle" | "running" | "ready";
  answer: string;
  error: string;
}

function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Record<string, string> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** The panel's elements, in a shadow root that the page's styles cannot disturb. */
export class View {
  readonly root = element("span");
  readonly opener = element("button", { class: "open", type: "button", "aria-haspopup": "dialog" });
  readonly popup = element("div", { popover: "auto", role: "dialog" });
  readonly input = element("input", { autofocus: "", autocomplete: "off" });
  readonly send = element("button", { type: "button" });
  readonly apply = element("button", { class: "primary", type: "button" });
  private readonly title = element("strong");
  private readonly close = element("button", { class: "close", type: "button" }, "×");
  private readonly chips = element("div", { class: "chips" });
  private readonly answer = element("pre", { role: "group", tabindex: "0" });
  private readonly status = element("p", { role: "status" });
  private readonly error = element("p", { role: "alert" });
  private readonly note = element("small");
  private readonly footer = element("div", { class: "row" }, this.note, this.apply);

  constructor() {
    const header = element("div", { class: "row" }, this.title, this.close);
    const prompt = element("div", { class: "row" }, this.input, this.send);
    this.popup.append(header, prompt, this.error, this.chips, this.answer, this.status, this.footer);
    this.opener.popoverTargetElement = this.close.popoverTargetElement = this.popup;
    // Unlike a style element, this is allowed under a strict content security policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    const shadow = this.root.attachShadow({ mode: "open" });
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(this.opener, this.popup);
  }

  show({ phase, answer, error }: State, labels: Labels): void {
    this.opener.textContent = this.title.textContent = this.popup.ariaLabel = labels.open;
    this.input.placeholder = this.input.ariaLabel = labels.prompt;
    this.close.ariaLabel = labels.close;
    this.send.textContent = phase === "running" ? labels.stop : labels.send;
    this.send.className = phase === "idle" ? "primary" : "";
    this.chips.hidden = phase !== "idle" || answer !== "";
    this.answer.ariaLabel = labels.answer;
    this.answer.textContent = answer;
    this.answer.hidden = !answer;
    this.status.textContent = phase === "running" ? labels.working : "";
    this.error.textContent = error;
    this.note.textContent = labels.note;
    this.apply.textContent = labels.apply;
    this.footer.hidden = phase !== "ready";
  }

  showChips(chips: readonly string[], onPick: (chip: string) => void): void {
    const buttons = chips.map((chip) => {
      const button = element("button", { type: "button" }, chip);
      button.onclick = () => {
        onPick(chip);
      };
      return button;
    });
    this.chips.replaceChildren(...buttons);
  }

  /** Puts the pop-up below the button, or above it if that is too tight, and inside the window. */
  place(): void {
    const { left, top, bottom } = this.opener.getBoundingClientRect();
    const below = innerHeight - bottom >= Math.min(top, ROOM_NEEDED);
    const pixels = (length: number) => `${String(length)}px`;
    Object.assign(this.popup.style, {
      left: `clamp(${pixels(GAP)}, ${pixels(left)}, 100% - 420px - ${pixels(GAP)})`,
      top: below ? pixels(bottom + GAP) : "auto",
      bottom: below ? "auto" : pixels(innerHeight - top + GAP),
      maxHeight: pixels((below ? innerHeight - bottom : top) - 2 * GAP),
    });
  }
}
