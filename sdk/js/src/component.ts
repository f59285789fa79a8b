// The component's exports, made from the plugin's module and from what the build has read in its source.

import { returnsResult } from "mortise:plugin/client@0.1.0";
import { Content } from "./content.ts";
import { toJson } from "./encoding.ts";
import { report } from "./errors.ts";
import { type Callable, type Exported, invoke } from "./exported.ts";
import { answer, type Completion } from "./offers.ts";
import { type Handler, serve } from "./serve.ts";

export function component(plugin: Record<string, unknown>, all: Exported[]) {
  if (plugin.default) serve(plugin.default as Handler);
  const ofKind = (...kinds: Exported["kind"][]) => all.filter(({ kind }) => kinds.includes(kind));
  const finder = (what: string, items: Exported[]) => {
    const table = new Map(items.map((item) => [item.declaration.uri ?? item.declaration.name, item]));
    return (name: string): [Callable, Exported] => {
      const item = table.get(name);
      if (!item)
        throw new Error(`the component has no ${what} "${name}"; run \`mortise build\` to update the manifest`);
      return [plugin[item.binding] as Callable, item];
    };
  };
  const findTool = finder("tool", ofKind("tool", "contributed"));
  const findOffer = finder("resource or prompt", ofKind("resource", "prompt"));
  const declared = (kind: Exported["kind"]) => ofKind(kind).map(({ declaration }) => declaration);

  return {
    tools: {
      call: (name: string, json: string) =>
        conclude(() => invoke(...findTool(name), JSON.parse(json) as Record<string, unknown>)),
    },
    offers: {
      answer: (method: string, name: string, json: string) =>
        conclude(() => answer(...findOffer(name), method, JSON.parse(json) as Completion)),
    },
    declarations: {
      describe: () =>
        toJson({
          tools: declared("tool"),
          contributedTools: declared("contributed"),
          resources: declared("resource"),
          prompts: declared("prompt"),
        }),
    },
  };
}

async function conclude(work: () => unknown): Promise<string> {
  try {
    const result = await work();
    if (!(result instanceof Content)) return toJson(result);
    returnsResult();
    return toJson({ content: result.blocks, structuredContent: result.data, _meta: result.meta });
  } catch (error) {
    // eslint-disable-next-line @typescript-eslint/only-throw-error -- a string is the result's error; an Error would trap
    throw report(error);
  }
}
