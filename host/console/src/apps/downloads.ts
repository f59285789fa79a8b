import type { McpUiDownloadFileRequest } from "@modelcontextprotocol/ext-apps/app-bridge";
import { decodeComponent } from "./address";

const MAX_FILES = 8;
const MAX_BYTES = 32 << 20;
const NAME_CHARACTERS = 120;

type Wanted = McpUiDownloadFileRequest["params"]["contents"];
export type Contents = { text: string } | { blob: string };

/** Without the characters that could disguise its extension. */
function fileName(uri: string): string {
  const last = decodeComponent(uri.replace(/[?#].*/s, "")).replace(/.*[/\\]/s, "");
  return last.replace(/[\p{C}:]/gu, "_").slice(-NAME_CHARACTERS) || "download";
}

function bytesOf(contents: Contents): BlobPart {
  return "text" in contents ? contents.text : Uint8Array.from(atob(contents.blob), (byte) => byte.charCodeAt(0));
}

/** A link is read as the view itself would read it, so it leads to nothing but its own plugin's resources. */
export async function filesOf(wanted: Wanted, read: (uri: string) => Promise<{ contents: Contents[] }>) {
  if (wanted.length < 1 || wanted.length > MAX_FILES) throw new Error(`a download has 1 to ${MAX_FILES} files`);
  const files: File[] = [];
  for (const item of wanted) {
    const { uri } = item.type === "resource" ? item.resource : item;
    const contents = item.type === "resource" ? [item.resource] : (await read(uri)).contents;
    files.push(new File(contents.map(bytesOf), fileName(uri)));
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    if (bytes > MAX_BYTES) throw new Error(`a download is at most ${MAX_BYTES} bytes`);
  }
  return files;
}
