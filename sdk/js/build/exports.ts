// Reads the tools, resources and prompts from the types and comments of a plugin's exported functions.

import { dirname, join, relative } from "node:path";
import type { CompilerOptions, Signature, Symbol, Type, TypeChecker } from "typescript";
import type { Exported } from "../src/exported.ts";
import type { Outline } from "../src/fits.ts";
import { type Parameters, readParameters } from "./parameters.ts";
import { type Schema, SchemaWriter } from "./schemas.ts";
import { ts } from "./typescript.ts";

export function readExports(source: string, sdk: string): { exported: Exported[]; hasHandler: boolean } {
  const program = ts.createProgram([source], compilerOptions(dirname(source), sdk));
  const checker = program.getTypeChecker();
  const file = program.getSourceFile(source);
  const [slip] = program.getSyntacticDiagnostics(file);
  if (slip)
    throw new Error(
      `${place(slip.file.fileName, slip.file.text, slip.start)}: ${ts.flattenDiagnosticMessageText(slip.messageText, " ")}`,
    );
  const module = file && checker.getSymbolAtLocation(file);
  const found = { exported: [] as Exported[], hasHandler: false };

  for (const binding of module ? checker.getExportsOfModule(module) : []) {
    const symbol = binding.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(binding) : binding;
    const node = symbol.valueDeclaration;
    if (!node) continue;
    const type = checker.getTypeOfSymbol(symbol);
    const [signature] = type.getCallSignatures();
    try {
      if (binding.name === "default") {
        if (signature) throw new Error("a tool needs a name, and an HTTP handler is `export default { fetch }`");
        found.hasHandler = true;
      } else if (signature && !symbol.getJsDocTags(checker).some(({ name }) => name === "internal")) {
        const item = describe(binding.name, symbol, signature, checker);
        if (found.exported.some((other) => key(other) === key(item)))
          throw new Error("its name or URI is already taken");
        found.exported.push(item);
      }
    } catch (error) {
      const { fileName, text } = node.getSourceFile();
      throw new Error(`${place(fileName, text, node.getStart())}: ${binding.name}: ${(error as Error).message}`, {
        cause: error,
      });
    }
  }
  return found;
}

function key({ kind, declaration }: Exported): string {
  return `${kind.replace("contributed", "tool")} ${declaration.uri ?? declaration.name}`;
}

function place(file: string, text: string, offset: number): string {
  return `${relative(process.cwd(), file)}:${String(text.slice(0, offset).split("\n").length)}`;
}

/** The plugin's own `paths` count. The rest is fixed, so that the schemas do not depend on how strict it is. */
function compilerOptions(folder: string, sdk: string): CompilerOptions {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => undefined };
  const own = ts.getParsedCommandLineOfConfigFile(join(folder, "tsconfig.json"), {}, host)?.options;
  return {
    ...own,
    paths: { ...own?.paths, "mortise-sdk": [sdk] },
    pathsBasePath: own?.pathsBasePath ?? folder,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    strict: true,
    allowJs: true,
    noEmit: true,
  };
}

function describe(binding: string, symbol: Symbol, signature: Signature, checker: TypeChecker): Exported {
  const tags = new Map(
    symbol.getJsDocTags(checker).map(({ name, text }) => [name, ts.displayPartsToString(text).trim()]),
  );
  const description = ts.displayPartsToString(symbol.getDocumentationComment(checker)).replaceAll("\r", "").trim();
  if (!description) {
    throw new Error(
      "it needs a /** comment */, which is the description that models choose by; @internal leaves it out",
    );
  }
  const head = { name: tags.get("name") ?? binding, description };
  const { names, schema } = readParameters(signature, checker);
  const returns = checker.getAwaitedType(signature.getReturnType()) ?? signature.getReturnType();
  const outlines = Object.entries(schema.properties).map(([name, field]) => [name, branches(field)] as const);
  const how = { binding, parameters: names, branches: Object.fromEntries(outlines) };

  const uri = tags.get("resource");
  if (uri !== undefined) {
    const variables = [...uri.matchAll(/\{[+?]?(.*?)\}/g)].flatMap(([, list]) => list?.split(","));
    if (!uri || variables.toSorted().join() !== Object.keys(schema.properties).sort().join()) {
      throw new Error("@resource takes a URI, whose variables must be exactly the function's parameters");
    }
    const mimeType = tags.get("mimeType") ?? mimeTypeOf(checker.getNonNullableType(returns), checker);
    return { ...how, kind: "resource", declaration: { uri, ...head, mimeType } };
  }
  if (tags.has("prompt"))
    return { ...how, kind: "prompt", declaration: { ...head, arguments: promptArguments(schema) } };

  if (tags.has("write") && tags.has("contributed")) throw new Error("a contributed tool is always readonly");
  const effect = { kind: tags.has("write") ? "write" : "readonly" };
  const declaration = { ...head, inputSchema: schema, outputSchema: outputSchema(returns, checker), effect };
  return { ...how, kind: tags.has("contributed") ? "contributed" : "tool", declaration };
}

function outputSchema(returns: Type, checker: TypeChecker): Schema | undefined {
  const isContent = (type: Type) => type.getSymbol()?.name === "Content" && type.getProperty("withMeta");
  if ((returns.isUnion() ? returns.types : [returns]).some(isContent)) return undefined;
  const writer = new SchemaWriter(checker, "output");
  const schema = writer.whole(writer.of(returns));
  return Object.keys(schema).length ? schema : undefined;
}

function mimeTypeOf(body: Type, checker: TypeChecker): string {
  if (body.getSymbol()?.name === "Uint8Array") return "application/octet-stream";
  return checker.isTypeAssignableTo(body, checker.getStringType()) ? "text/plain" : "application/json";
}

function branches(schema: Schema): Outline[] {
  return ((schema.anyOf as Schema[] | undefined) ?? [schema]).flatMap((branch) =>
    [branch.type as string | string[] | undefined].flat().map((type) => ({ type, enum: branch.enum })),
  );
}

function promptArguments({ properties, required = [] }: Parameters["schema"]): object[] {
  return Object.entries(properties).map(([name, schema]) => {
    const values = branches(schema).flatMap((branch) =>
      branch.type === "string" ? ((branch.enum ?? []) as string[]) : [],
    );
    return {
      name,
      description: schema.description,
      required: required.includes(name),
      ...(values.length && { values }),
    };
  });
}
