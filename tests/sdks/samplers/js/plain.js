// What plain JavaScript can say.

/**
 * Repeats a word.
 * @param {string} word What to repeat.
 * @param {number} [times]
 */
export function repeat(word, times) {
  return word.repeat(times ?? 2);
}

/** Has no types at all. */
export function loose({ anything, count = 1 }) {
  return [anything, count];
}
