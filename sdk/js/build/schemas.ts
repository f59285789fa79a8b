// From TypeScript's types, written or inferred, to JSON Schema.

import type { JSDocTagInfo, Symbol, TupleTypeReference, Type, TypeChecker } from "typescript";
import { ts } from "./typescript.ts";

export type Schema = Record<string, unknown>;

export interface Field {
  symbol: Symbol;
  type: Type;
  optional: boolean;
  default?: unknown;
}

const { TypeFlags } = ts;
const ABSENT = TypeFlags.Undefined | TypeFlags.Void;
const TEXT_TAGS = ["pattern", "format", "title"];
const JSON_TAGS = /^(default|multipleOf|uniqueItems|(min|max)(imum|Length|Items)|exclusive(Min|Max)imum)$/;
const NOT_JSON = /^(Readonly|Weak)?(Map|Set)$|^(\w+\d+Array|ArrayBuffer|Promise|RegExp|(Async)?Generator)$/;
const MAX_DEPTH = 32;

/** Schemas are written in place, as models read them best. Only a type that holds itself goes to `$defs`. */
export class SchemaWriter {
  readonly #checker: TypeChecker;
  readonly #direction: "input" | "output";
  readonly #open = new Set<Type>();
  readonly #recursive = new Map<Type, string>();
  readonly #definitions: Record<string, Schema> = {};

  constructor(checker: TypeChecker, direction: "input" | "output") {
    this.#checker = checker;
    this.#direction = direction;
  }

  /** The schema with the definitions that it refers to. */
  whole(schema: Schema): Schema {
    return this.#recursive.size ? { ...schema, $defs: this.#definitions } : schema;
  }

  fieldsOf(type: Type): Field[] {
    const fields = type.getProperties().map((symbol) => {
      const type = this.#checker.getTypeOfSymbol(symbol);
      return { symbol, type, optional: Boolean(symbol.flags & ts.SymbolFlags.Optional) || mayBeAbsent(type) };
    });
    // `JSON.stringify` leaves out methods, accessors, private names and what is undefined.
    const unwritten = ({ symbol, type }: Field) =>
      symbol.flags & ts.SymbolFlags.Accessor ||
      /^(#|__@)/.test(symbol.name) ||
      type.flags & ABSENT ||
      this.#isFunction(type);
    return this.#direction === "output" ? fields.filter((field) => !unwritten(field)) : fields;
  }

  record(fields: Field[]): Schema {
    const properties = fields.map((field) => [field.symbol.name, this.#field(field)]);
    const required = fields.filter(({ optional }) => !optional).map(({ symbol }) => symbol.name);
    return { type: "object", properties: Object.fromEntries(properties), ...(required.length && { required }) };
  }

  #field({ symbol, type, default: value }: Field): Schema {
    const description = ts.displayPartsToString(symbol.getDocumentationComment(this.#checker)).replace(/^- /, "");
    const keywords = symbol.getJsDocTags(this.#checker).flatMap(keyword);
    const schema = type.isUnion()
      ? this.#union(
          type.types.filter(({ flags }) => !(flags & ABSENT)),
          type,
        )
      : this.of(type);
    return { ...schema, ...(description && { description }), default: value, ...Object.fromEntries(keywords) };
  }

  of(type: Type): Schema {
    const { flags } = type;
    // A result may well come from a package that has no types.
    const unresolved = (type as { intrinsicName?: string }).intrinsicName?.match(/^(error|unresolved)$/);
    if (unresolved && this.#direction === "input") {
      throw new Error(`a type is unknown; is it spelt right, and its package installed?`);
    }
    if (flags & (TypeFlags.Any | TypeFlags.Unknown | TypeFlags.Never | TypeFlags.TypeParameter)) return {};
    if (flags & (TypeFlags.Null | ABSENT)) return { type: "null" };
    if (type.isUnion()) return this.#union(type.types, type);
    if (type.isStringLiteral() || type.isNumberLiteral()) return { type: typeof type.value, enum: [type.value] };
    if (flags & TypeFlags.BooleanLiteral)
      return { type: "boolean", enum: [this.#checker.typeToString(type) === "true"] };
    if (flags & TypeFlags.StringLike) return { type: "string" };
    if (flags & TypeFlags.NumberLike) return { type: "number" };
    if (flags & TypeFlags.NonPrimitive) return { type: "object" };
    if (type.isIntersection()) {
      const branded = type.types.find(({ flags }) => flags & (TypeFlags.StringLike | TypeFlags.NumberLike));
      if (branded) return type.getProperty("__integer") ? { type: "integer" } : this.of(branded);
    } else if (!(flags & TypeFlags.Object)) throw this.#refusal(type);
    return this.#nested(type, () => this.#object(type));
  }

  #nested(type: Type, write: () => Schema): Schema {
    if (this.#open.has(type)) {
      if (!this.#recursive.has(type)) this.#recursive.set(type, `Type${String(this.#recursive.size + 1)}`);
      return { $ref: `#/$defs/${this.#recursive.get(type) as string}` };
    }
    if (this.#open.size >= MAX_DEPTH) throw new Error(`a type is nested more than ${String(MAX_DEPTH)} levels deep`);
    this.#open.add(type);
    const schema = write();
    this.#open.delete(type);
    const name = this.#recursive.get(type);
    if (name) this.#definitions[name] = schema;
    return schema;
  }

  #union(types: Type[], whole: Type): Schema {
    // The compiler spells `boolean` as `true | false`.
    const bothBooleans = types.filter(({ flags }) => flags & TypeFlags.BooleanLiteral).length === 2;
    const write = (type: Type) =>
      bothBooleans && type.flags & TypeFlags.BooleanLiteral ? { type: "boolean" } : this.of(type);
    const ordered = types.toSorted((a, b) => Number(isNullish(a)) - Number(isNullish(b)));
    // A union that lost `undefined` is not the type that a nested mention of the whole means.
    const isWhole = whole.isUnion() && whole.types.length === types.length;
    return isWhole ? this.#nested(whole, () => anyOf(ordered.map(write))) : anyOf(ordered.map(write));
  }

  #object(type: Type): Schema {
    const checker = this.#checker;
    if (checker.isTupleType(type)) {
      const { fixedLength, minLength, combinedFlags } = (type as TupleTypeReference).target;
      const prefixItems = checker
        .getTypeArguments(type as TupleTypeReference)
        .slice(0, fixedLength)
        .map((item) => this.of(item));
      const bounds = {
        minItems: minLength,
        ...(!(combinedFlags & ts.ElementFlags.Variable) && { maxItems: fixedLength }),
      };
      return { type: "array", ...(fixedLength && { prefixItems }), ...bounds };
    }
    if (checker.isArrayType(type)) return { type: "array", items: this.of(type.getNumberIndexType() as Type) };
    const name = type.getSymbol()?.name ?? "";
    if (this.#isFunction(type) || (NOT_JSON.test(name) && this.#hasMethods(type))) throw this.#refusal(type);
    if (this.#direction === "input" && this.#hasMethods(type)) throw this.#refusal(type);
    if (type.getProperty("toJSON")) return name === "Date" ? { type: "string", format: "date-time" } : {};
    const fields = this.fieldsOf(type);
    const others = type.getStringIndexType() ?? type.getNumberIndexType();
    // `{}` stands for any value but null.
    if (!fields.length && !others) return {};
    return {
      ...(fields.length ? this.record(fields) : { type: "object" }),
      ...(others && { additionalProperties: this.of(others) }),
    };
  }

  #isFunction(type: Type): boolean {
    return this.#checker.getNonNullableType(type).getCallSignatures().length > 0;
  }

  #hasMethods(type: Type): boolean {
    return type.getProperties().some((symbol) => this.#isFunction(this.#checker.getTypeOfSymbol(symbol)));
  }

  #refusal(type: Type): Error {
    const name = this.#checker.typeToString(type);
    return new Error(`the type ${name} has no JSON form; use plain objects, arrays, strings, numbers and booleans`);
  }
}

export function mayBeAbsent(type: Type): boolean {
  return (type.isUnion() ? type.types : [type]).some(({ flags }) => flags & ABSENT);
}

function isNullish({ flags }: Type): boolean {
  return Boolean(flags & (TypeFlags.Null | ABSENT));
}

/** The shortest schema for any of these: literals of one type join in an `enum`, and bare types in a list. */
function anyOf(schemas: Schema[]): Schema {
  const merged = new Map<string, Schema>();
  for (const schema of schemas) {
    const key = JSON.stringify(schema.enum ? [schema.type] : schema);
    const earlier = merged.get(key)?.enum as unknown[] | undefined;
    merged.set(key, earlier ? { ...schema, enum: earlier.concat(schema.enum) } : schema);
  }
  const branches = [...merged.values()];
  if (branches.length === 1) return branches[0] as Schema;
  const bare = branches.every((branch) => Object.keys(branch).join() === "type");
  return bare ? { type: branches.map(({ type }) => type) } : { anyOf: branches };
}

function keyword({ name, text }: JSDocTagInfo): [string, unknown][] {
  const written = ts.displayPartsToString(text).trim();
  if (TEXT_TAGS.includes(name)) return [[name, written]];
  if (!JSON_TAGS.test(name)) return [];
  try {
    return [[name, JSON.parse(written || "true")]];
  } catch {
    // Libraries describe their defaults in prose too.
    if (name === "default") return [];
    throw new Error(`@${name} takes a number, not "${written}"`);
  }
}
