import type { Schema } from "../api/client";
import { asObject, fieldOf, fieldsOf, parseJson, type Field } from "../forms/fields";

/** A row of either table. An edit keeps the keys that have no column, such as "enum" and "wireName". */
export type Row = Schema["Parameter"];
type ValueType = Schema["ValueType"];

// prettier-ignore
export const FILE_TYPES: ValueType[] = ["File", "Image", "Doc", "Code", "PPT", "TXT", "Excel", "Audio", "Zip", "Video"];
export const VALUE_TYPES: ValueType[] = ["String", "Integer", "Number", "Boolean", "Object", "Array", "Any"];
/** How deep rows are made from a schema or a sample. */
const MAX_DEPTH = 6;

export const blankRow = (): Row => ({ name: "", description: "", type: "String" });

/** Drops what made sense only for the old type. */
export function withType(row: Row, type: ValueType): Row {
  const children = type === "Array" ? [{ ...blankRow(), name: "item" }] : [];
  const unset = {
    defaultValue: undefined,
    enum: undefined,
    minimum: undefined,
    maximum: undefined,
    format: undefined,
    style: undefined,
  };
  return { ...row, ...unset, type, children };
}

/** The default to store for what is typed. Text that would not be shown back as typed stays text, which the host reads. */
export function defaultOf(text: string, type: ValueType): unknown {
  if (!text) return undefined;
  const parsed = type === "String" ? undefined : parseJson(text);
  return parsed != null && typeof parsed !== "string" && JSON.stringify(parsed) === text ? parsed : text;
}

/** Gives each `{name}` of a path its row. One that was added for an earlier path goes again, unless it was edited. */
export function withPathRows(rows: Row[], earlierPath: string, path: string): Row[] {
  const namesIn = (text: string) => [...new Set(text.match(/(?<=\{)[^{}/]+(?=\})/g))];
  const rowFor = (name: string): Row => ({ ...blankRow(), name, description: name });
  const names = namesIn(path);
  const dropped = namesIn(earlierPath)
    .filter((name) => !names.includes(name))
    .map((name) => JSON.stringify(rowFor(name)));
  const missing = names.filter((name) => !rows.some((row) => (row.wireName ?? row.name) === name));
  return [...rows.filter((row) => !dropped.includes(JSON.stringify(row))), ...missing.map(rowFor)];
}

export function areComplete(rows: Row[] = []): boolean {
  return rows.every((row) => row.name.trim() && row.description?.trim() && areComplete(row.children));
}

/** Rows that show a JSON Schema, for tools that were not declared as rows. */
export function rowsOfSchema(schema: unknown): Row[] {
  const rowOf = (field: Field, depth: number): Row => {
    const nested = field.schema.items ? [fieldOf("item", field.schema.items, false)] : fieldsOf(field.schema);
    return {
      name: field.name,
      description: field.description,
      type: VALUE_TYPES.find((type) => type.toLowerCase() === field.type) ?? "Any",
      required: field.required,
      defaultValue: field.fallback,
      children: depth < MAX_DEPTH ? nested.map((child) => rowOf(child, depth + 1)) : [],
    };
  };
  return fieldsOf(schema).map((field) => rowOf(field, 1));
}

function typeOf(value: unknown): ValueType {
  if (Array.isArray(value)) return "Array";
  // One whole number in a sample does not show that the next will be whole.
  const types: Partial<Record<string, ValueType>> = {
    string: "String",
    number: "Number",
    boolean: "Boolean",
    object: "Object",
  };
  return (value !== null && types[typeof value]) || "Any";
}

/** Output rows that describe a reply. Each starts with its name as its description. */
export function rowsOfSample(sample: unknown, depth = 1): Row[] {
  const fields = Array.isArray(sample) ? [["item", sample[0]] as const] : Object.entries(asObject(sample));
  return fields.map(([name, value]: readonly [string, unknown]) => ({
    name,
    description: name,
    type: depth < MAX_DEPTH ? typeOf(value) : "Any",
    children: depth < MAX_DEPTH ? rowsOfSample(value, depth + 1) : [],
  }));
}
