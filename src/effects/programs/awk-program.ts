// The commands that an awk program starts, and the files that it reads with `getline`.

import { emitRead } from '../file-effects.ts';
import { lazyTextOf } from '../lazy-text.ts';
import { type ProgramCall, UNKNOWN } from '../program-call.ts';

/** A string, a comment, a regular expression where no division can be, a name, or an operator. */
const TOKEN =
  /"(?:[^"\\\n]|\\.)*"|#.*|(?<=(?:^|[(,~!{};&|\n])[ \t]{0,9})\/(?:[^/\\\n]|\\.)+\/|\$?\w+|\|[|&]|&&|[<>=!]=|\S|\n/g;
const TERM = /^["$\w]/;
const KEYWORD = /^(printf?|if|else|while|do|getline)$/;
const MAX_VALUE = 4096;

const isTerm = (token = '') => TERM.test(token) && !KEYWORD.test(token);

/** `assignments` are those of `-v`. Each command is taken to run once, whatever the conditions around it. */
export async function runAwkCommands(call: ProgramCall, program: string, assignments: string[]): Promise<void> {
  const tokens = (program.match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const variables = new Map(assignments.map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
  const textOf = (token: string) =>
    token.startsWith('"')
      ? token.slice(1, -1).replace(/\\(.)/g, (_, letter) => (letter === 'n' ? '\n' : letter))
      : (variables.get(token) ?? UNKNOWN);

  /** The value of the concatenation that starts at a token. */
  function valueAt(start: number): string {
    let at = start;
    while (tokens[at] === '(') at++;
    if (tokens[at] === 'sprintf') return textOf(tokens[at + 2] ?? '').replace(/%[-\d.]*[a-z]/g, UNKNOWN);
    let text = '';
    for (; isTerm(tokens[at]) && text.length <= MAX_VALUE; at++) text += textOf(tokens[at] ?? '');
    return text && text.length <= MAX_VALUE ? text : UNKNOWN;
  }

  function startOfValue(end: number): number {
    let at = end - Number(tokens[end - 1] === ')');
    while (isTerm(tokens[at - 1])) at--;
    return at;
  }

  for (const [at, token] of tokens.entries()) {
    const next = tokens[at + 1];
    if (next === '=') variables.set(token, valueAt(at + 2));
    if (token === 'system' && next === '(') await call.runScript(valueAt(at + 2));
    if (token === '|' || token === '|&') {
      if (next === 'getline') await call.runScript(valueAt(startOfValue(at)));
      else await call.spawn(['sh', '-c', valueAt(at + 1)], { stdin: lazyTextOf(valueAt(startOfValue(at))) });
    }
    const arrow = token === 'getline' ? tokens.slice(at + 1, at + 3).indexOf('<') : -1;
    if (arrow >= 0) emitRead(call, valueAt(at + arrow + 2));
  }
  // What those commands print is only a part of awk's output.
  call.print(lazyTextOf());
}
