// A function's parameters as named arguments.

import type { Expression, ParameterDeclaration, Signature, TypeChecker } from "typescript";
import { type Field, mayBeAbsent, type Schema, SchemaWriter } from "./schemas.ts";
import { ts } from "./typescript.ts";

export interface Parameters {
  /** In order, or null if one destructured parameter takes them all. */
  names: string[] | null;
  schema: Schema & { properties: Record<string, Schema>; required?: string[] };
}

export function readParameters(signature: Signature, checker: TypeChecker): Parameters {
  const writer = new SchemaWriter(checker, "input");
  const nodes = signature.parameters.map((symbol) => symbol.valueDeclaration as ParameterDeclaration);
  const [first] = nodes;
  let fields: Field[];
  let names: string[] | null = null;

  if (first && nodes.length === 1 && ts.isObjectBindingPattern(first.name)) {
    const { elements } = first.name;
    const type = checker.getNonNullableType(checker.getTypeAtLocation(first));
    // It throws if the type has no JSON form.
    writer.of(type);
    if (type.isUnion()) throw new Error("the arguments must be one object type, not a union of them");
    fields = writer.fieldsOf(type).map((field) => {
      const element = elements.find(({ propertyName, name }) => (propertyName ?? name).getText() === field.symbol.name);
      return { ...field, default: literal(element?.initializer) };
    });
  } else {
    fields = signature.parameters.map((symbol, index) => {
      const node = nodes[index] as ParameterDeclaration;
      if (!ts.isIdentifier(node.name) || node.dotDotDotToken) {
        throw new Error("each parameter must be a plain name, unless one destructured object is the only parameter");
      }
      const type = checker.getTypeOfSymbol(symbol);
      const bracketed = ts.getJSDocParameterTags(node).some((tag) => tag.isBracketed);
      const optional = Boolean(node.initializer ?? node.questionToken) || bracketed || mayBeAbsent(type);
      return { symbol, type, optional, default: literal(node.initializer) };
    });
    names = fields.map(({ symbol }) => symbol.name);
  }
  return {
    names,
    schema: writer.whole({ ...writer.record(fields), additionalProperties: false }) as Parameters["schema"],
  };
}

/** The value of a default that is written out. */
function literal(expression: Expression | undefined): unknown {
  if (!expression) return undefined;
  if (ts.isStringLiteralLike(expression)) return expression.text;
  try {
    return JSON.parse(expression.getText());
  } catch {
    return undefined;
  }
}
