import { type ParsedScript, parse } from 'unbash';
import { BadInput } from '../../shared/errors.ts';
import { assertCommandSize, CommandAnalysis, nestingLimitError, type ScriptRunner } from '../command-analysis.ts';
import type { Effect } from '../effect.ts';
import { concatLazyText, stdinOf } from '../lazy-text.ts';
import type { CallEnvironment, LazyText } from '../program-call.ts';
import { runParsedScript } from './control-flow.ts';
import { Shell } from './shell.ts';
import { markPrintedSecretsSeen } from './sourced-secrets.ts';

const MAX_RESTARTS = 20;
/** So far past the limit that no text which only mentions `$(` gets there. */
const HOPELESS_DEPTH = 1000;

/** The parser reads a substitution again for each level around it, so it must not be the one to find this out. */
function checkDepth(text: string): void {
  let depth = 0;
  for (const [sign] of text.matchAll(/[$<>]\(|\)/g)) {
    depth = Math.max(0, depth + (sign === ')' ? -1 : 1));
    if (depth > HOPELESS_DEPTH) throw nestingLimitError();
  }
}

export const runBash: ScriptRunner = async (line, text, { cwd, env, stdin, stdout, name }, args) => {
  checkDepth(text);
  const shell = new Shell(line, cwd, runParsedScript);
  shell.export(env);
  shell.args = args;
  if (name !== undefined) shell.set('0', name);
  for (let [rest, restarts] = [text, 0]; rest; restarts++) {
    if (restarts > MAX_RESTARTS)
      throw new BadInput(`The command is over the limit of ${MAX_RESTARTS} lines that strut cannot parse. Split it.`);
    const script = parse(rest);
    await runParsedScript(shell, script, { stdin, stdout });
    rest = unreadIn(rest, script);
  }
};

/** The lines after one where the parser gave up. Bash may well understand that line, and go on. */
function unreadIn(text: string, { errors, commands }: ParsedScript): string {
  const at = errors?.at(-1)?.pos;
  const lineEnd = at === undefined ? -1 : text.indexOf('\n', at);
  return lineEnd < 0 || (commands.at(-1)?.end ?? 0) > lineEnd ? '' : text.slice(lineEnd + 1);
}

/** What a bash command line would do, found without running any of it. */
export async function bashEffects(command: string, setting: CallEnvironment): Promise<Effect[]> {
  assertCommandSize(command);
  const line = new CommandAnalysis(setting, runBash);
  const stdout: LazyText[] = [];
  await runBash(line, command, { cwd: setting.cwd, env: line.env, stdin: stdinOf(''), stdout }, []);
  await markPrintedSecretsSeen(line, concatLazyText(stdout));
  return line.effects;
}
