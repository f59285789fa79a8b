import { agentChannelAvailable, callTool, followHost, HostError, mountMicroPanel } from "@mortise/ui";
import { messages, type Messages } from "./messages.js";
import { ORDERS, reachableFields } from "./table.js";

interface Problem {
  message: string;
  suggestion: string;
  position: number;
  length: number;
  line: number;
  column: number;
  replacement: string | null;
}

const TYPING_PAUSE_MS = 200;
const HINTS = [
  "Complete or correct the draft in the context. Keep what the user wrote, and never restart it.",
  "Use only the field names in the context, exactly as they are written there.",
  "Fix the errors that the context lists.",
  "Reply with the whole formula and nothing else.",
];

// The page is served at …/plugins/<id>/, so a copy of the plugin works under any id, mount or organisation.
const pluginId = location.pathname.split("/").at(-2) ?? "";
const fields = reachableFields(ORDERS);
const byId = (id: string) => document.getElementById(id) as HTMLElement;
const draft = byId("draft") as HTMLTextAreaElement;

let saved = "{Unit Price} * {Quantity}";
/** The last check. It says nothing about a draft that has changed since. */
let verdict: { formula: string; problems: Problem[]; failure?: Error } | undefined;
let pause: number | undefined;

async function problemsOf(formula: string): Promise<Problem[]> {
  if (!formula.trim()) return [];
  const report = await callTool({ pluginId }, "validate_formula", { formula, fields: fields.map(({ name }) => name) });
  return (report as { errors: Problem[] }).errors;
}

async function check() {
  const formula = draft.value;
  const outcome = await problemsOf(formula).then(
    (problems) => ({ problems }),
    (failure: unknown) => ({ problems: [], failure: failure as Error }),
  );
  if (formula !== draft.value) return;
  verdict = { formula, ...outcome };
  render();
}

function onEdit() {
  clearTimeout(pause);
  pause = setTimeout(() => void check(), TYPING_PAUSE_MS);
  render();
}

/** Replaces the selection, or the given range. */
function insert(text: string, start = draft.selectionStart, end = draft.selectionEnd) {
  draft.focus();
  draft.setSelectionRange(start, end);
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else keeps the browser's undo history
  if (!document.execCommand("insertText", false, text)) draft.setRangeText(text, start, end, "end");
  onEdit();
}

/** The checker counts Unicode characters, and a text area counts UTF-16 units. */
function rangeOf({ position, length }: Problem): [number, number] {
  const offset = (count: number) => Array.from(draft.value).slice(0, count).join("").length;
  return [offset(position), offset(position + length)];
}

function textElement(tag: string, text: string, onclick: (() => void) | null = null): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent: text, onclick });
}

/** The checker puts what it quotes between backticks. */
function withCode(tag: string, text: string): HTMLElement {
  const element = document.createElement(tag);
  element.append(...text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? textElement("code", part) : part)));
  return element;
}

function problemItem(problem: Problem): HTMLElement {
  const [item, description] = [document.createElement("li"), withCode("div", problem.message)];
  description.append(withCode("small", problem.suggestion));
  const place = textElement("button", `${String(problem.line)}:${String(problem.column)}`, () => {
    draft.focus();
    draft.setSelectionRange(...rangeOf(problem));
  });
  item.append(place, description);
  const { replacement } = problem;
  if (replacement !== null) {
    item.append(
      textElement("button", messages().fix, () => {
        insert(replacement, ...rangeOf(problem));
      }),
    );
  }
  return item;
}

function currentState(): "empty" | "checking" | "unchecked" | "invalid" | "valid" {
  if (!draft.value.trim()) return "empty";
  if (verdict?.formula !== draft.value) return "checking";
  if (verdict.failure) return "unchecked";
  return verdict.problems.length > 0 ? "invalid" : "valid";
}

function render() {
  const [t, state, failure] = [messages(), currentState(), verdict?.failure];
  const cause = failure instanceof HostError && failure.code === "unauthorized" ? t.noToken : failure?.message;
  byId("status").textContent = t[state] + (state === "unchecked" ? (cause ?? "") : "");
  byId("status").className = state;
  draft.ariaInvalid = String(state === "invalid");
  // The last problems stay in place during a check, so that the page does not jump at each key.
  byId("problems").inert = state === "checking";
  byId("problems").replaceChildren(...(state === "empty" ? [] : (verdict?.problems ?? [])).map(problemItem));
  byId("saved").textContent = saved;
  byId("save").toggleAttribute("disabled", state !== "valid" || draft.value === saved);
  byId("revert").toggleAttribute("disabled", draft.value === saved);
}

function translate() {
  document.title = messages().title;
  for (const element of document.querySelectorAll<HTMLElement>("[data-text]")) {
    element.textContent = messages()[element.dataset.text as keyof Messages];
  }
  render();
}

function listFields() {
  for (const table of new Set(fields.map((field) => field.table))) {
    const own = fields.filter((field) => field.table === table);
    const buttons = own.map(({ name, type }) => {
      const button = textElement("button", name, () => {
        insert(`{${name}}`);
      });
      button.append(textElement("small", type));
      return button;
    });
    byId("fields").append(textElement("h3", table), ...buttons);
  }
}

async function offerAssistant() {
  if (!(await agentChannelAvailable())) {
    byId("no-agent").hidden = false;
    return;
  }
  mountMicroPanel(byId("assistant"), {
    pluginId,
    scope: { fieldType: "formula" },
    hints: HINTS,
    // Checked again, because the list on the page may be a keystroke behind.
    context: async () => {
      const formula = draft.value;
      return { table: ORDERS.name, fields, draft: formula, errors: await problemsOf(formula) };
    },
    onApply: (answer) => {
      // Models add a code fence now and then, whatever they are told.
      insert(/^```[^\n]*\n(.*?)\s*```$/s.exec(answer)?.[1] ?? answer, 0, draft.value.length);
    },
  });
}

draft.value = saved;
draft.oninput = onEdit;
byId("save").onclick = () => {
  saved = draft.value;
  render();
};
byId("revert").onclick = () => {
  insert(saved, 0, draft.value.length);
};
document.documentElement.lang = navigator.language;
followHost(document.documentElement, translate);
listFields();
void check();
void offerAssistant();
