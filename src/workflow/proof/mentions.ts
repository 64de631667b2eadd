export const wordsIn = (text = ''): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/** Whether any of the texts holds one of the names as a whole word. */
export const mentions = (names: ReadonlySet<string>, ...texts: (string | undefined)[]): boolean =>
  texts.some((text) => wordsIn(text).some((word) => names.has(word)));
