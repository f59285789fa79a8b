const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];
const ARGUMENTS_AT_ONCE = 0x2000;

/** Like `JSON.stringify`, but what JSON cannot hold at all, such as `undefined`, is null. */
export function toJson(value: unknown): string {
  return JSON.stringify(value) || "null";
}

export function toBytes(content: string | Uint8Array): Uint8Array {
  return typeof content === "string" ? encoder.encode(content) : content;
}

/** Bytes from the bindings' realm, as an array that passes `instanceof Uint8Array` here. */
export function adopt(bytes: Uint8Array): Uint8Array;
export function adopt(bytes: Uint8Array | undefined): Uint8Array | undefined;
export function adopt(bytes: Uint8Array | undefined): Uint8Array | undefined {
  return bytes && new Uint8Array(bytes);
}

export function toText(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let start = 0; start < bytes.length; start += ARGUMENTS_AT_ONCE) {
    binary += String.fromCharCode(...bytes.subarray(start, start + ARGUMENTS_AT_ONCE));
  }
  return btoa(binary);
}
