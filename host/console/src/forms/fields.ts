/** One top-level property of a JSON Schema, as a form shows it. */
export interface Field {
  name: string;
  kind: "text" | "number" | "choice" | "json" | "file";
  /** The JSON Schema type, for people to read. */
  type: string;
  description: string;
  required: boolean;
  choices: unknown[];
  fallback: unknown;
  schema: Record<string, unknown>;
}

export function asObject(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {};
}

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Schemas come from plugins, so any keyword may have any shape. */
export function fieldOf(name: string, property: unknown, required: boolean): Field {
  const schema = asObject(property);
  const types = [schema.type].flat().filter((type): type is string => typeof type === "string" && type !== "null");
  const type = types.join(" | ") || "any";
  const choices = type === "boolean" ? [true, false] : asList(schema.enum);
  const isNumber = type === "integer" || type === "number";
  const kind = choices.length ? "choice" : type === "string" ? "text" : isNumber ? "number" : "json";
  const description = typeof schema.description === "string" ? schema.description : "";
  return { name, kind, type, description, required, choices, fallback: schema.default, schema };
}

export function fieldsOf(schema: unknown): Field[] {
  const { properties, required } = asObject(schema);
  return Object.entries(asObject(properties)).map(([name, property]) =>
    fieldOf(name, property, asList(required).includes(name)),
  );
}

/** A value for people to read: a string as it is, and anything else as JSON. */
export function shown(value: unknown): string {
  return value === undefined ? "" : typeof value === "string" ? value : JSON.stringify(value);
}

/** The text that the field's input holds for `value`. */
export function textOf(field: Field, value: unknown): string {
  return value === undefined || field.kind === "text" ? shown(value) : JSON.stringify(value);
}

/** The JSON for what was typed. Numbers stay as they were spelled, since JavaScript would round long ones. */
export function jsonOf(field: Field, text: string): string {
  return field.kind === "text" ? JSON.stringify(text) : text.trim();
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function fieldFault(field: Field, text: string): "notJson" | "notNumber" | undefined {
  if (!text) return undefined;
  const value = parseJson(jsonOf(field, text));
  if (field.kind === "number" && typeof value !== "number") return "notNumber";
  return value === undefined ? "notJson" : undefined;
}
