/** The outline of a JSON Schema. */
export interface Outline {
  type?: string;
  enum?: unknown;
}

/** Checks the values that the host does not: answers to forms, and the arguments of resources and prompts. */
export function fits(value: unknown, { type, enum: choices }: Outline): boolean {
  if (Array.isArray(choices)) return choices.includes(value);
  if (type === "integer") return Number.isInteger(value);
  return !type || type === (Array.isArray(value) ? "array" : value === null ? "null" : typeof value);
}
