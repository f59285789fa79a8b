import { defineMessages } from "../i18n";

export const useMessages = defineMessages(
  {
    menu: "Menu",
    language: "Language",
    theme: "Theme",
    themes: { light: "Light", dark: "Dark", auto: "System" },
    notFound: "There is no such page",
    home: "Go to the start",
  },
  {
    menu: "菜单",
    language: "语言",
    theme: "主题",
    themes: { light: "浅色", dark: "深色", auto: "跟随系统" },
    notFound: "页面不存在",
    home: "返回首页",
  },
);
