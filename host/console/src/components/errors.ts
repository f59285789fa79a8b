import { ApiError } from "../api/client";
import { defineMessages } from "../i18n";

/** By the agent's error code, or else by HTTP status. The host's own text is in English, and becomes the detail. */
const useHeadlines = defineMessages(
  {
    0: "The server cannot be reached. Check that it is running.",
    400: "The request was not accepted",
    401: "You are not signed in",
    403: "You are not allowed to do this",
    404: "Not found",
    409: "This conflicts with the present state",
    412: "Someone changed this after you opened it, so nothing was saved. Open it again to see their changes.",
    413: "This is too large",
    429: "Too many requests",
    500: "The server ran into a fault",
    502: "A plugin or the service behind it failed",
    503: "This is not available now",
    504: "This took too long",
    too_long: "The message is too long",
    rate_limited: "Too many messages in a short time",
    not_configured: "No model is set up",
    model: "The model did not answer",
  },
  {
    0: "无法连接服务，请确认服务正在运行。",
    400: "请求未被接受",
    401: "尚未登录",
    403: "你无权执行此操作",
    404: "未找到所需内容",
    409: "操作与当前状态冲突",
    412: "此内容在你打开后已被他人修改，本次未保存。请重新打开以查看最新内容。",
    413: "内容过大",
    429: "请求过于频繁",
    500: "服务器出错",
    502: "插件或其背后的服务出错",
    503: "暂时不可用",
    504: "操作超时",
    too_long: "消息过长",
    rate_limited: "消息发送过于频繁",
    not_configured: "尚未配置模型",
    model: "模型未能回答",
  },
);

/** The headlines of these statuses say all that there is to say. */
const SELF_EXPLAINING = [0, 412];

export interface ErrorText {
  headline?: string;
  detail: string;
}

export function useErrorText(): (error: unknown) => ErrorText {
  const headlines: Record<string, string | undefined> & Record<400 | 500, string> = useHeadlines();
  return (error) => {
    if (!(error instanceof ApiError)) return { detail: error instanceof Error ? error.message : String(error) };
    const { code = "", status, message } = error;
    const known = Object.hasOwn(headlines, code) ? headlines[code] : headlines[status];
    const headline = known ?? headlines[status < 500 ? 400 : 500];
    return SELF_EXPLAINING.includes(status) ? { detail: headline } : { headline, detail: message };
  };
}
