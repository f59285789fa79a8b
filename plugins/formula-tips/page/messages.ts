const english = {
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
  fix: "Fix",
};

export type Messages = typeof english;

const chinese: Messages = {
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
  fix: "修复",
};

export function messages(): Messages {
  return document.documentElement.lang.startsWith("zh") ? chinese : english;
}
