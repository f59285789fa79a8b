import { useSyncExternalStore } from "react";

/** A JSON value that is kept in local storage, shared between tabs and readable outside React. */
export function stored<T>(key: string, fallback: T) {
  const listeners = new Set<() => void>();
  const read = (): T => {
    try {
      return (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? fallback;
    } catch {
      return fallback;
    }
  };
  let value = read();
  const publish = (next: T) => {
    value = next;
    for (const listener of listeners) listener();
  };
  addEventListener("storage", (event) => {
    if (event.key === key) publish(read());
  });
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    get: () => value,
    set: (next: T) => {
      publish(next);
      try {
        localStorage.setItem(key, JSON.stringify(next));
      } catch {
        // With storage blocked, the value lasts as long as the page.
      }
    },
    subscribe,
    useValue: () => useSyncExternalStore(subscribe, () => value),
  };
}
