// The router decodes some escapes and leaves others, so "~" stands in for "%" and names survive it unchanged.
function encode(name: string): string {
  return encodeURIComponent(name).replaceAll("~", "%7E").replaceAll("%", "~");
}

export function decodeComponent(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function decode(segment: string): string {
  return decodeComponent(segment.replaceAll("~", "%"));
}

export const NEW_CONVERSATION = "new";

/** A new conversation with this tool's view beside it. */
export function threadPath(tool: string): string {
  return `/chat/${NEW_CONVERSATION}/${encode(tool)}`;
}

/** The page of a tool's app, of its files if `files` is given, or of one of those. */
export function appPath(tool: string, files?: { file?: string }): string {
  const path = `/apps/${encode(tool)}/${files ? "files" : "main"}`;
  return files?.file ? `${path}/${encode(files.file)}` : path;
}
