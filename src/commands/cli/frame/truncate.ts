/** Cuts a text that is longer than `max` characters down to the first `keep` of them, and an ellipsis. */
export const truncate = (text: string, max: number, keep = max): string =>
  text.length > max ? `${text.slice(0, keep)}…` : text;
