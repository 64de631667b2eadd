export const wordsIn = (text = ''): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** Whether any of the texts holds one of the names as a whole word. */
export const mentions = (names: ReadonlySet<string>, ...texts: (string | undefined)[]): boolean =>
  texts.some((text) => wordsIn(text).some((word) => names.has(word)));

/** The Dice coefficient: 1 for equal sets of words, 0 for sets with no word in common. */
export function similarity(a: readonly string[], b: readonly string[]): number {
  const [first, second] = [new Set(a), new Set(b)];
  return (2 * [...first].filter((word) => second.has(word)).length) / (first.size + second.size || 1);
}
