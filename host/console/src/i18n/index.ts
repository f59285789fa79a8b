import { stored } from "../stored";

export type Language = "en" | "zh-CN";

export const language = stored<Language>("mortise.language", navigator.language.startsWith("zh") ? "zh-CN" : "en");
export const useLanguage = language.useValue;

/** Makes a hook that gives a folder's messages. The compiler holds the Chinese to the keys of the English. */
export function defineMessages<T extends object>(en: T, zh: NoInfer<T>): () => T {
  return function useMessages() {
    return useLanguage() === "zh-CN" ? zh : en;
  };
}

/** An English count with its noun, such as "1 tool" or "1,200 tools". */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function milliseconds(duration: number): string {
  return `${duration.toLocaleString(undefined, { maximumFractionDigits: duration < 10 ? 2 : 0 })} ms`;
}

/** Gives a function that writes a time in the chosen language. */
export function useMoment(timeStyle: "short" | "medium" = "short"): (time: string | number) => string {
  const locale = useLanguage();
  return (time) => new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle });
}
