import { defineMessages } from "../i18n";

export const useMessages = defineMessages(
  {
    title: "Sign in to Mortise",
    hint: "Open the link that the server printed when it started, or paste a token.",
    token: "Token",
    tokenHint: "This prints the administrator's token:",
    signIn: "Sign in",
    signInWith: (provider: string) => `Sign in with ${provider}`,
    or: "or",
    failed: "The sign-in failed",
    usedLink: "This link has been used or has expired. Sign in with a token.",
    badToken: "This token is not valid.",
  },
  {
    title: "登录 Mortise",
    hint: "打开服务启动时输出的链接，或粘贴令牌。",
    token: "令牌",
    tokenHint: "此命令可输出管理员令牌：",
    signIn: "登录",
    signInWith: (provider) => `使用 ${provider} 登录`,
    or: "或",
    failed: "登录失败",
    usedLink: "此链接已使用或已过期，请使用令牌登录。",
    badToken: "令牌无效。",
  },
);
