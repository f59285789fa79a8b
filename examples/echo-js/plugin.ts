/**
 * Returns the text that it is given.
 * @param text Any text.
 */
export function echo(text: string) {
  return { text };
}
