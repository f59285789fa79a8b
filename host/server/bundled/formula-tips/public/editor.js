"use strict";
(() => {
  // ../../../sdk/ui/src/events.ts
  var MAX_LINE_LENGTH = 16 * 1024 * 1024;
  async function* readEvents(response) {
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    try {
      for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
        const lines = (unfinished + chunk.value).split("\n");
        unfinished = lines.pop() ?? "";
        if (unfinished.length > MAX_LINE_LENGTH) throw new Error("An event of the agent is too large.");
        for (const line of lines.filter((line2) => line2.startsWith("data:"))) {
          const event = JSON.parse(line.slice("data:".length));
          yield event;
          if (event.type === "done" || event.type === "error") return;
        }
      }
    } finally {
      reader?.cancel().catch(() => void 0);
    }
    throw new Error("The connection closed before the answer was complete.");
  }

  // ../../../sdk/ui/src/host.ts
  var HostError = class extends Error {
    constructor(code, message) {
      super(message);
      this.code = code;
    }
    code;
    name = "HostError";
  };
  var given = /* @__PURE__ */ new Map();
  function fromHost(key) {
    if (typeof location === "undefined") return void 0;
    const fragment = new URLSearchParams(location.hash.slice(1));
    for (const name of ["token", "theme", "lang"]) {
      const value = fragment.get(name);
      if (value) given.set(name, value);
    }
    return given.get(key);
  }
  function followHost(element2 = document.documentElement, onChange) {
    const follow = () => {
      const [theme, language] = [fromHost("theme"), fromHost("lang")];
      if (theme === "light" || theme === "dark") element2.style.colorScheme = theme;
      if (language) element2.lang = language;
      onChange?.();
    };
    follow();
    addEventListener("hashchange", follow);
    return () => {
      removeEventListener("hashchange", follow);
    };
  }
  function pageRoot() {
    if (typeof location === "undefined") return "";
    return /^(.*?)\/plugins\/(?!plugins\/|orgs\/)/.exec(location.pathname)?.[1] ?? "";
  }
  async function request(to, path, body, signal) {
    const fallback = to.baseUrl ? void 0 : fromHost("token");
    const token = typeof to.token === "function" ? await to.token() : to.token ?? fallback;
    const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
    if (body !== void 0) headers.set("Content-Type", "application/json");
    const url = (to.baseUrl ?? pageRoot()).replace(/\/$/, "") + path;
    const method = body === void 0 ? "GET" : "POST";
    const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal, credentials: "omit" }).catch(
      (error) => {
        throw signal?.aborted ? error : new HostError("network", "The host cannot be reached.");
      }
    );
    if (response.ok) return response;
    const reply = await response.json().catch(() => null);
    const code = reply?.error?.code ?? (response.status === 401 ? "unauthorized" : "http");
    throw new HostError(code, reply?.error?.message ?? `HTTP ${String(response.status)}`);
  }

  // ../../../sdk/ui/src/client.ts
  function route(options, name) {
    return `/plugins/${encodeURIComponent(options.agentId ?? "mortise.agent")}/api/${name}`;
  }
  function createMicroClient(options) {
    async function* turn(fields2, signal) {
      try {
        const body = { ...fields2, pluginId: options.pluginId };
        yield* readEvents(await request(options, route(options, "chat/micro/turn"), body, signal));
      } catch (error) {
        const message = error instanceof Error ? error.message : String(error);
        yield { type: "error", code: error instanceof HostError ? error.code : "network", message };
      }
    }
    return {
      run(fields2, onEvent) {
        const controller = new AbortController();
        void (async () => {
          for await (const event of turn(fields2, controller.signal)) {
            if (controller.signal.aborted) return;
            onEvent(event);
          }
        })();
        return () => {
          controller.abort();
        };
      }
    };
  }
  async function agentChannelAvailable(options = {}) {
    try {
      const reply = await request(options, route(options, "status"));
      return (await reply.json()).configured;
    } catch {
      return false;
    }
  }
  async function fetchQuickChips(options) {
    const query = new URLSearchParams({ surface: "micro-panel" });
    for (const [key, value] of Object.entries({ ...options.scope })) if (value) query.set(key, value);
    const reply = await request(options, route(options, `chips?${query.toString()}`));
    return (await reply.json()).items;
  }

  // ../../../sdk/ui/src/labels.ts
  var english = {
    open: "Ask AI",
    prompt: "Describe what you want",
    send: "Send",
    stop: "Stop",
    close: "Close",
    apply: "Apply to draft",
    answer: "Suggestion",
    working: "Writing…",
    note: "Nothing is saved until you save it.",
    incomplete: "The model did not give a complete answer. Try again.",
    notConfigured: "No model is set up. Ask an administrator to choose one in the console."
  };
  var chinese = {
    open: "AI 助手",
    prompt: "描述你的需求",
    send: "发送",
    stop: "停止",
    close: "关闭",
    apply: "应用到草稿",
    answer: "建议",
    working: "正在生成…",
    note: "仅修改草稿，不会自动保存。",
    incomplete: "模型未给出完整的回答，请重试。",
    notConfigured: "尚未配置模型，请联系管理员在控制台中设置。"
  };
  function labelsFor(language) {
    return language.toLowerCase().startsWith("zh") ? chinese : english;
  }

  // ../../../sdk/ui/src/styles.ts
  var STYLES = `
:host {
  display: inline-block;
  --accent: var(--mortise-accent, #0f766e);
  --surface: var(--mortise-surface, light-dark(#fff, #22262c));
  --text: var(--mortise-text, light-dark(#16191d, #e4e7eb));
  --line: var(--mortise-line, light-dark(#d5d9de, #454b54));
  --dimmed: color-mix(in srgb, var(--text) 70%, var(--surface));
  --sunken: color-mix(in srgb, var(--text) 6%, var(--surface));
}
* { box-sizing: border-box; }
[hidden], .chips:empty, p:empty { display: none !important; }
button, input {
  font: inherit; font-size: 14px; color: var(--text); background: var(--surface);
  border: 1px solid var(--line); border-radius: 8px; padding: 7px 12px;
}
button { cursor: pointer; font-weight: 500; }
button:hover { background: var(--sunken); }
button.primary { color: #fff; background: var(--accent); border-color: transparent; }
:focus-visible { outline: 2px solid light-dark(var(--accent), #5edcc6); outline-offset: 1px; }
.open::before { content: "✦" / ""; margin-inline-end: 6px; color: light-dark(var(--accent), #5edcc6); }
[popover] {
  inset: auto; margin: 0; width: min(420px, 100vw - 16px); padding: 14px; gap: 10px; font-size: 14px;
  color: var(--text); background: var(--surface); border: 1px solid var(--line); border-radius: 12px;
  box-shadow: 0 12px 32px #0003;
}
:popover-open { display: flex; flex-direction: column; }
.row { display: flex; gap: 8px; align-items: center; justify-content: space-between; }
.row button { flex: none; }
input { flex: 1; min-width: 0; }
.close { border: 0; padding: 0 6px; font-size: 20px; color: var(--dimmed); }
.chips { display: flex; flex-wrap: wrap; gap: 6px; }
.chips button { border-radius: 14px; padding: 4px 10px; font-size: 13px; font-weight: 400; text-align: start; }
pre {
  margin: 0; padding: 10px; min-height: 40px; max-height: 200px; overflow: auto; border-radius: 8px; background: var(--sunken);
  font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere;
}
p { margin: 0; overflow-wrap: anywhere; }
small, [role="status"] { color: var(--dimmed); }
[role="alert"] { color: light-dark(#c92a2a, #ff8787); }
`;

  // ../../../sdk/ui/src/view.ts
  var GAP = 8;
  var ROOM_NEEDED = 140;
  function element(tag, attributes = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }
  var View = class {
    root = element("span");
    opener = element("button", { class: "open", type: "button", "aria-haspopup": "dialog" });
    popup = element("div", { popover: "auto", role: "dialog" });
    input = element("input", { autofocus: "", autocomplete: "off" });
    send = element("button", { type: "button" });
    apply = element("button", { class: "primary", type: "button" });
    title = element("strong");
    close = element("button", { class: "close", type: "button" }, "×");
    chips = element("div", { class: "chips" });
    answer = element("pre", { role: "group", tabindex: "0" });
    status = element("p", { role: "status" });
    error = element("p", { role: "alert" });
    note = element("small");
    footer = element("div", { class: "row" }, this.note, this.apply);
    constructor() {
      const header = element("div", { class: "row" }, this.title, this.close);
      const prompt = element("div", { class: "row" }, this.input, this.send);
      this.popup.append(header, prompt, this.error, this.chips, this.answer, this.status, this.footer);
      this.opener.popoverTargetElement = this.close.popoverTargetElement = this.popup;
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(STYLES);
      const shadow = this.root.attachShadow({ mode: "open" });
      shadow.adoptedStyleSheets = [sheet];
      shadow.append(this.opener, this.popup);
    }
    show({ phase, answer, error }, labels) {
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
    showChips(chips, onPick) {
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
    place() {
      const { left, top, bottom } = this.opener.getBoundingClientRect();
      const below = innerHeight - bottom >= Math.min(top, ROOM_NEEDED);
      const pixels = (length) => `${String(length)}px`;
      Object.assign(this.popup.style, {
        left: `clamp(${pixels(GAP)}, ${pixels(left)}, 100% - 420px - ${pixels(GAP)})`,
        top: below ? pixels(bottom + GAP) : "auto",
        bottom: below ? "auto" : pixels(innerHeight - top + GAP),
        maxHeight: pixels((below ? innerHeight - bottom : top) - 2 * GAP)
      });
    }
  };

  // ../../../sdk/ui/src/panel.ts
  function mountMicroPanel(container, options) {
    const [view, client, mounted] = [new View(), createMicroClient(options), new AbortController()];
    let state = { phase: "idle", answer: "", error: "" };
    let abort;
    const labels = () => ({
      ...labelsFor(view.root.closest("[lang]")?.getAttribute("lang") ?? navigator.language),
      ...options.labels
    });
    const update = (change = {}) => {
      state = { ...state, ...change };
      view.show(state, labels());
    };
    const fail = (error) => {
      update({ phase: "idle", error: error instanceof Error ? error.message : String(error) });
    };
    const stop = () => {
      abort?.();
      if (state.phase === "running") update({ phase: "idle" });
    };
    function receive(event) {
      if (event.type === "text_delta") update({ answer: state.answer + event.text });
      else if (event.type === "error") fail(event.code === "not_configured" ? labels().notConfigured : event.message);
      else if (event.stopReason === "end_turn" && state.answer.trim()) update({ phase: "ready" });
      else fail(labels().incomplete);
    }
    async function ask(message) {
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
      const chips = options.quickChips ?? await fetchQuickChips(options).catch(() => []);
      view.showChips(chips, (chip) => void ask(chip));
    }
    view.popup.addEventListener("beforetoggle", (event) => {
      if (event.newState !== "open") {
        stop();
        return;
      }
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

  // ../../../sdk/ui/src/tools.ts
  async function callTool(options, tool, input = {}) {
    const path = `/api/v1/tools/${encodeURIComponent(`${options.pluginId}__${tool}`)}/call`;
    const result = await (await request(options, path, input, options.signal)).json();
    const text = (result.content ?? []).flatMap((part) => part.text ?? []).join("\n");
    if (result.isError) throw new HostError("tool", text);
    return result.structuredContent ?? text;
  }

  // messages.ts
  var english2 = {
    title: "Formula editor",
    intro: "A formula field of the sample table Orders.",
    formula: "Formula",
    fields: "Fields",
    fieldsHint: "Choose one to insert it.",
    save: "Save",
    revert: "Discard changes",
    saved: "Saved formula",
    savedHint: "The sample table lasts as long as this page.",
    empty: "Write a formula, or choose a field to start.",
    checking: "Checking…",
    valid: "The formula is valid.",
    invalid: "The formula has errors.",
    unchecked: "The formula could not be checked: ",
    noToken: "open this page from the plugin's page in the console.",
    noAgent: "AI suggestions need the agent and a model.",
    fix: "Fix"
  };
  var chinese2 = {
    title: "公式编辑器",
    intro: "示例表 Orders 中的一个公式字段。",
    formula: "公式",
    fields: "字段",
    fieldsHint: "点击即可插入。",
    save: "保存",
    revert: "放弃修改",
    saved: "已保存的公式",
    savedHint: "示例表仅在本页面打开期间保留。",
    empty: "输入公式，或先选择一个字段。",
    checking: "正在检查…",
    valid: "公式有效。",
    invalid: "公式存在错误。",
    unchecked: "无法检查公式：",
    noToken: "请从控制台的插件页打开本页面。",
    noAgent: "AI 建议需要启用智能体并配置模型。",
    fix: "修复"
  };
  function messages() {
    return document.documentElement.lang.startsWith("zh") ? chinese2 : english2;
  }

  // table.ts
  var ORDERS = {
    name: "Orders",
    fields: [
      { name: "Order No", type: "text" },
      { name: "Unit Price", type: "number" },
      { name: "Quantity", type: "number" },
      { name: "Order Date", type: "date" },
      { name: "Due Date", type: "date" },
      { name: "Paid", type: "checkbox" },
      { name: "备注", type: "text" }
    ],
    links: [
      {
        field: "Customer",
        table: {
          name: "Customers",
          fields: [
            { name: "First Name", type: "text" },
            { name: "Last Name", type: "text" },
            { name: "Discount", type: "number" }
          ]
        }
      }
    ]
  };
  function reachableFields(table) {
    const linked = (table.links ?? []).flatMap(
      (link) => link.table.fields.map(({ name, type }) => ({ name: `${link.field}.${name}`, type, table: link.table.name }))
    );
    return [...table.fields.map((field) => ({ ...field, table: table.name })), ...linked];
  }

  // editor.ts
  var TYPING_PAUSE_MS = 200;
  var HINTS = [
    "Complete or correct the draft in the context. Keep what the user wrote, and never restart it.",
    "Use only the field names in the context, exactly as they are written there.",
    "Fix the errors that the context lists.",
    "Reply with the whole formula and nothing else."
  ];
  var pluginId = location.pathname.split("/").at(-2) ?? "";
  var fields = reachableFields(ORDERS);
  var byId = (id) => document.getElementById(id);
  var draft = byId("draft");
  var saved = "{Unit Price} * {Quantity}";
  var verdict;
  var pause;
  async function problemsOf(formula) {
    if (!formula.trim()) return [];
    const report = await callTool({ pluginId }, "validate_formula", { formula, fields: fields.map(({ name }) => name) });
    return report.errors;
  }
  async function check() {
    const formula = draft.value;
    const outcome = await problemsOf(formula).then(
      (problems) => ({ problems }),
      (failure) => ({ problems: [], failure })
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
  function insert(text, start = draft.selectionStart, end = draft.selectionEnd) {
    draft.focus();
    draft.setSelectionRange(start, end);
    if (!document.execCommand("insertText", false, text)) draft.setRangeText(text, start, end, "end");
    onEdit();
  }
  function rangeOf({ position, length }) {
    const offset = (count) => Array.from(draft.value).slice(0, count).join("").length;
    return [offset(position), offset(position + length)];
  }
  function textElement(tag, text, onclick = null) {
    return Object.assign(document.createElement(tag), { textContent: text, onclick });
  }
  function withCode(tag, text) {
    const element2 = document.createElement(tag);
    element2.append(...text.split(/`([^`]+)`/).map((part, index) => index % 2 ? textElement("code", part) : part));
    return element2;
  }
  function problemItem(problem) {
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
        })
      );
    }
    return item;
  }
  function currentState() {
    if (!draft.value.trim()) return "empty";
    if (verdict?.formula !== draft.value) return "checking";
    if (verdict.failure) return "unchecked";
    return verdict.problems.length > 0 ? "invalid" : "valid";
  }
  function render() {
    const [t, state, failure] = [messages(), currentState(), verdict?.failure];
    const cause = failure instanceof HostError && failure.code === "unauthorized" ? t.noToken : failure?.message;
    byId("status").textContent = t[state] + (state === "unchecked" ? cause ?? "" : "");
    byId("status").className = state;
    draft.ariaInvalid = String(state === "invalid");
    byId("problems").inert = state === "checking";
    byId("problems").replaceChildren(...(state === "empty" ? [] : verdict?.problems ?? []).map(problemItem));
    byId("saved").textContent = saved;
    byId("save").toggleAttribute("disabled", state !== "valid" || draft.value === saved);
    byId("revert").toggleAttribute("disabled", draft.value === saved);
  }
  function translate() {
    document.title = messages().title;
    for (const element2 of document.querySelectorAll("[data-text]")) {
      element2.textContent = messages()[element2.dataset.text];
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
    if (!await agentChannelAvailable()) {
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
        insert(/^```[^\n]*\n(.*?)\s*```$/s.exec(answer)?.[1] ?? answer, 0, draft.value.length);
      }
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
})();
