import type { SecretEdit } from "./SecretInput";

/** A header, query key or environment variable in a form. */
export interface Entry {
  name: string;
  /** What the host has under this name. A new entry has nothing. */
  stored?: { secret: true } | { secret: false; value: string };
  edit: SecretEdit;
}

export function storedEntries(secrets: string[] = [], plain: Record<string, string> = {}): Entry[] {
  return [
    ...Object.entries(plain).map(([name, value]): Entry => ({
      name,
      stored: { secret: false, value },
      edit: undefined,
    })),
    ...secrets.map((name): Entry => ({ name, stored: { secret: true }, edit: undefined })),
  ];
}

const isUnused = (entry: Entry) => !entry.stored && !entry.name.trim() && !entry.edit;

export function entryFault(entry: Entry, all: Entry[]): "name" | "value" | "repeated" | undefined {
  if (isUnused(entry) || entry.edit === null) return undefined;
  if (!entry.name.trim()) return "name";
  if (entry.edit === "" || (!entry.stored && !entry.edit)) return "value";
  const twin = (other: Entry) =>
    other !== entry && other.edit !== null && other.name.trim().toLowerCase() === entry.name.trim().toLowerCase();
  return !entry.stored && all.some(twin) ? "repeated" : undefined;
}

/** Only the entries that were added, replaced or cleared, or undefined if there are none. */
export function entriesPatch(entries: Entry[]): Record<string, string | null> | undefined {
  const edited = entries.filter((entry) => entry.edit !== undefined && !isUnused(entry));
  return edited.length
    ? Object.fromEntries(edited.map(({ name, edit }) => [name.trim(), edit?.trim() ?? null]))
    : undefined;
}
