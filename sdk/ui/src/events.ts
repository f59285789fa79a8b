/** Far above any event of the agent; it stops a stream that never ends a line from filling memory. */
const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** Reads a turn of the agent, where each event is one `data:` line of JSON. It throws if the turn breaks off. */
export async function* readEvents<T extends { type: string }>(response: Response): AsyncGenerator<T> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  try {
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop() ?? "";
      if (unfinished.length > MAX_LINE_LENGTH) throw new Error("An event of the agent is too large.");
      for (const line of lines.filter((line) => line.startsWith("data:"))) {
        const event = JSON.parse(line.slice("data:".length)) as T;
        yield event;
        if (event.type === "done" || event.type === "error") return;
      }
    }
  } finally {
    reader?.cancel().catch(() => undefined);
  }
  throw new Error("The connection closed before the answer was complete.");
}
