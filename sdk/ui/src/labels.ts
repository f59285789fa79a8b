const english = {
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
  notConfigured: "No model is set up. Ask an administrator to choose one in the console.",
};

export type Labels = typeof english;

const chinese: Labels = {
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
  notConfigured: "尚未配置模型，请联系管理员在控制台中设置。",
};

export function labelsFor(language: string): Labels {
  return language.toLowerCase().startsWith("zh") ? chinese : english;
}
