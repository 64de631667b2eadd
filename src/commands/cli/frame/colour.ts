// A renderer colours its own verdict and status words, through the `paint` function that it is given.
import type { Env } from '../../../shared/caller.ts';
import type { Problem } from '../../../shared/problem.ts';
import { terminalSafe } from '../../../shared/text.ts';

const ANSI_CODES = { good: [32, 39], warn: [33, 39], bad: [31, 39], bold: [1, 22] } as const;
export type Style = keyof typeof ANSI_CODES;

/** Styles one of strut's own words, never a user's text, and pads it to `width` visible characters. */
export type Paint = (style: Style | undefined, word: string, width?: number) => string;

export const plain: Paint = (_, word, width = 0) => word.padEnd(width);

export const styled: Paint = (style, word, width = 0) => {
  if (!style) return word.padEnd(width);
  const [on, off] = ANSI_CODES[style];
  return `\x1b[${on}m${word}\x1b[${off}m${''.padEnd(width - word.length)}`;
};

/** `NO_COLOR` takes precedence, then `FORCE_COLOR`. An empty variable counts as unset. */
export function wantsColour({ NO_COLOR, FORCE_COLOR, TERM }: Env, stream: { isTTY?: boolean }): boolean {
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return !['0', 'false'].includes(FORCE_COLOR);
  return Boolean(stream.isTTY) && TERM !== 'dumb';
}

/**
 * Renders text whose only escape sequences are those of `paint`. A control character in the plain rendering must
 * have come from a user's text, so that rendering is then returned, without colour and with the character spelled out.
 */
export function renderSafely(render: (paint: Paint) => string, withColour = false): string {
  const text = render(plain);
  const safe = text.replace(/[^\P{Cc}\t\n\r]/gu, terminalSafe);
  return withColour && safe === text ? render(styled) : safe;
}

/** The same text as `formatProblem` gives, with "Next:" in bold. */
export const renderProblem = ({ problem, next }: Problem, paint: Paint): string =>
  `${problem}${problem.endsWith('\n') ? '' : ' '}${paint('bold', 'Next:')} ${next}`;
