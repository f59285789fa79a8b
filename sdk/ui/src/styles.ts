/** Colours follow the inherited `color-scheme`, and a page may set the `--mortise-*` properties. */
export const STYLES = `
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
