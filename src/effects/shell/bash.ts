import { parse } from 'unbash';
import type { Setting, Stream } from '../call.ts';
import type { Effect } from '../effect.ts';
import { checkSize, Line, type ScriptRunner } from '../line.ts';
import { inputOf, joined } from '../streams.ts';
import { runScript } from './control.ts';
import { revealPrinted } from './loaded-secrets.ts';
import { Shell } from './shell.ts';

export const runBash: ScriptRunner = async (line, text, { cwd, env, stdin, stdout, name }, args) => {
  const shell = new Shell(line, cwd, runScript);
  shell.export(env);
  shell.args = args;
  if (name !== undefined) shell.set('0', name);
  await runScript(shell, parse(text), { stdin, stdout });
};

/** What a bash command line would do, found without running any of it. */
export async function bashEffects(command: string, setting: Setting): Promise<Effect[]> {
  checkSize(command);
  const line = new Line(setting, runBash);
  const stdout: Stream[] = [];
  await runBash(line, command, { cwd: setting.cwd, env: line.env, stdin: inputOf(''), stdout }, []);
  await revealPrinted(line, joined(stdout));
  return line.effects;
}
