import { toBase64, toJson } from "./encoding.ts";

type Block = Record<string, unknown>;

/** The body of an MCP resource: text, bytes, or any other value as JSON. */
export function contents(body: unknown): { text: string } | { blob: string } {
  if (body instanceof Uint8Array) return { blob: toBase64(body) };
  return { text: typeof body === "string" ? body : toJson(body) };
}

/** Text, images, audio and resources, for a tool or a prompt to return. Join them with `and`. */
export class Content {
  /** MCP content blocks. */
  readonly blocks: Block[];
  /** The `structuredContent` of a tool's result. */
  readonly data: unknown;
  /** The `_meta` of a tool's result. */
  readonly meta: Block;

  constructor(blocks: Block[] = [], { data, meta = {} }: { data?: unknown; meta?: Block } = {}) {
    this.blocks = blocks;
    this.data = data;
    this.meta = meta;
  }

  static text(text: string): Content {
    return new Content([{ type: "text", text }]);
  }

  static image(file: Uint8Array, mimeType: string): Content {
    return new Content([{ type: "image", data: toBase64(file), mimeType }]);
  }

  static audio(file: Uint8Array, mimeType: string): Content {
    return new Content([{ type: "audio", data: toBase64(file), mimeType }]);
  }

  /** A link to a resource, which the client reads if it wants to. */
  static link(uri: string, name: string): Content {
    return new Content([{ type: "resource_link", uri, name }]);
  }

  /** A resource with its body: text, bytes or a JSON value. */
  static resource(uri: string, mimeType: string, body: unknown): Content {
    return new Content([{ type: "resource", resource: { uri, mimeType, ...contents(body) } }]);
  }

  and(more: Content): Content {
    const rest = { data: more.data ?? this.data, meta: { ...this.meta, ...more.meta } };
    return new Content([...this.blocks, ...more.blocks], rest);
  }

  withData(data: unknown): Content {
    return this.and(new Content([], { data }));
  }

  withMeta(meta: Block): Content {
    return this.and(new Content([], { meta }));
  }
}
