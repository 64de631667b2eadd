// All of strut's colour. Reports are rendered as plain text, and only gain it on their way to a terminal.
import type { Env } from '../../../shared/caller.ts';

const STYLES = { good: [32, 39], warn: [33, 39], bad: [31, 39], bold: [1, 22] } as const;
type Style = keyof typeof STYLES;

const MARKS = /^(?:(?<good>ok)|(?<warn>warn)|(?<bad>FAIL))(?= {2})/gm;

/** By command, the words that give a verdict. The name of the group that matches is its style. */
const VERDICTS: Record<string, RegExp[]> = {
  doctor: [MARKS],
  install: [MARKS],
  module: [MARKS],
  replay: [/^(?:(?<warn>warned|put to a person)|(?<bad>refused))(?=:)/gm],
  explain: [
    /(?<=^ {2}[\w/.-]+ +)(?:(?<good>passes)|(?<warn>warns|asks a person)|(?<bad>refuses))$/gm,
    /^(?:(?<good>Passes\.)|(?<warn>Passes, with a warning\.|Needs a person to allow it\.)|(?<bad>Refused\.))$/gm,
  ],
  status: [/(?<=^Changing \w+ files: )(?:(?<good>allowed)|(?<bad>refused))/gm, /^(?<warn>Off|Waiver)(?= {2})/gm],
  verify: [/(?<=^\w+ {2,})(?:(?<good>passed)|(?<warn>not run|does not count)|(?<bad>failed))/gm],
  log: [
    /(?<=^\d{4}-\S+ \S+ {2}(?:\S+ {2,})?)(?:(?<warn>warn|ask)|(?<bad>deny))(?= {2})/gm,
    /(?<=^The audit log (?:is|has) )(?:(?<good>intact)|(?<bad>\d+ problems?))/gm,
  ],
  workflow: [/(?<=^ {2})(?:(?<good>\[x\])|(?<warn>\[>\]))/gm, /(?<= is )(?<good>valid|finished)(?=\.$)/gm],
  loop: [/^(?:(?<good>Finished)|(?<warn>Waiting for you|Stopped)|(?<bad>Halted))(?=:)/gm],
  selftest: [/(?<=^The selftest )(?:(?<good>passed)|(?<bad>failed))/gm],
};

const EVERYWHERE = [/^(?<bad>error:)/g, /(?<=^|\s)(?<bold>Next:)(?= )/gm];

/** `NO_COLOR` has the last word, then `FORCE_COLOR`. An empty one counts as unset. */
export function wantsColour({ NO_COLOR, FORCE_COLOR, TERM }: Env, stream: { isTTY?: boolean }): boolean {
  if (NO_COLOR) return false;
  if (FORCE_COLOR) return !['0', 'false'].includes(FORCE_COLOR);
  return Boolean(stream.isTTY) && TERM !== 'dumb';
}

export const styled = (style: Style, text: string): string =>
  `\x1b[${STYLES[style][0]}m${text}\x1b[${STYLES[style][1]}m`;

function styleMatch(word: string, ...rest: unknown[]): string {
  const groups = rest.at(-1) as Partial<Record<Style, string>>;
  const style = (Object.keys(groups) as Style[]).find((name) => groups[name]);
  return style ? styled(style, word) : word;
}

/** What a command has to say, with its verdicts coloured. */
export const colourVerdicts = (text: string, command = ''): string =>
  [...(VERDICTS[command] ?? []), ...EVERYWHERE].reduce((sofar, words) => sofar.replace(words, styleMatch), text);
