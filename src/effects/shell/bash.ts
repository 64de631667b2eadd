import type { ParsedScript } from 'unbash';
import { BadInput } from '../../shared/errors.ts';
import type { ScriptRunner } from '../command-analysis.ts';
import { nestingLimitError } from '../limits.ts';
import { runParsedScript } from './control-flow.ts';
import { parseScript } from './parse-script.ts';
import { Shell } from './shell.ts';

const MAX_RESTARTS = 20;
/** Far above the nesting limit, so that text which merely mentions `$(` is not refused by this rough count. */
const MAX_UNPARSED_DEPTH = 1000;

/** The parser takes quadratic time on nested substitutions, so refuse extreme nesting before parsing. */
function checkDepth(text: string): void {
  let depth = 0;
  for (const [token] of text.matchAll(/[$<>]\(|\)/g)) {
    depth = Math.max(0, depth + (token === ')' ? -1 : 1));
    if (depth > MAX_UNPARSED_DEPTH) throw nestingLimitError();
  }
}

/** Simulates a script in a new bash process. */
export const runBash: ScriptRunner = async (analysis, text, { cwd, env, stdin, stdout, name, args = [] }) => {
  checkDepth(text);
  const shell = new Shell(analysis, cwd, runParsedScript);
  shell.export(env);
  shell.args = args;
  const starter = analysis.effects.at(-1);
  if (starter?.kind === 'run' && /sh$/.test(starter.name) && /^-[a-z]*u/.test(starter.argv[1] ?? ''))
    shell.options.add('nounset');
  if (name !== undefined) shell.set('0', name);
  for (let [rest, restarts] = [text, 0]; rest; restarts++) {
    if (restarts > MAX_RESTARTS)
      throw new BadInput(`The command is over the limit of ${MAX_RESTARTS} lines that strut cannot parse. Split it.`);
    const script = parseScript(rest);
    await runParsedScript(shell, script, { stdin, stdout });
    rest = unparsedRest(rest, script);
  }
};

/** The lines after the one where the parser gave up. Bash may understand that line, and go on to run them. */
function unparsedRest(text: string, { errors, commands }: ParsedScript): string {
  const at = errors?.at(-1)?.pos;
  const lineEnd = at === undefined ? -1 : text.indexOf('\n', at);
  return lineEnd < 0 || (commands.at(-1)?.end ?? 0) > lineEnd ? '' : text.slice(lineEnd + 1);
}
