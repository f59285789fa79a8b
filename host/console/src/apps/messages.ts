import { defineMessages } from "../i18n";

export const useMessages = defineMessages(
  {
    apps: "Apps",
    from: (plugin: string) => `From ${plugin}`,
    unknown: "There is no such app",
    unknownHint: "Its plugin may be disabled, or you may lack the right to use it.",
    findFile: "Find a file",
    noFiles: "No files to open",
    noFilesHint: (types: string) => `This app opens ${types}. To share a folder, start the host with:`,
    noMatch: "No file matches",
    moreFiles: "There may be more files. Type part of a name to narrow the list.",
    allFiles: "All files",
    unsaved: "Unsaved changes",
    expand: "Full screen",
    shrink: "Leave full screen",
    silent: "The app has not started. If Mortise runs behind a proxy or in a container, see its option --apps-origin.",
    besideChat: "Beside a chat",
    consent: {
      link: {
        title: "Open this link?",
        hint: (plugin: string) => `The app of ${plugin} wants to open:`,
        agree: "Open",
      },
      message: {
        title: "Send this message?",
        hint: (plugin: string) => `The app of ${plugin} wants to say this to the agent in your name:`,
        agree: "Send",
      },
      download: {
        title: "Download from this app?",
        hint: (plugin: string) => `The app of ${plugin} wants to save to your device:`,
        agree: "Download",
      },
    },
  },
  {
    apps: "应用",
    from: (plugin: string) => `来自 ${plugin}`,
    unknown: "没有此应用",
    unknownHint: "其插件可能已停用，或你无权使用。",
    findFile: "查找文件",
    noFiles: "没有可打开的文件",
    noFilesHint: (types: string) => `此应用可打开 ${types}。如需共享文件夹，请这样启动服务：`,
    noMatch: "没有匹配的文件",
    moreFiles: "可能还有更多文件，请输入部分名称以缩小范围。",
    allFiles: "全部文件",
    unsaved: "有未保存的修改",
    expand: "全屏",
    shrink: "退出全屏",
    silent: "应用尚未启动。如果 Mortise 位于代理之后或容器之中，请查看 --apps-origin 选项。",
    besideChat: "在对话旁打开",
    consent: {
      link: { title: "打开此链接？", hint: (plugin: string) => `${plugin} 的应用请求打开：`, agree: "打开" },
      message: {
        title: "发送此消息？",
        hint: (plugin: string) => `${plugin} 的应用请求以你的名义向智能体发送：`,
        agree: "发送",
      },
      download: {
        title: "从此应用下载？",
        hint: (plugin: string) => `${plugin} 的应用请求保存到你的设备：`,
        agree: "下载",
      },
    },
  },
);
