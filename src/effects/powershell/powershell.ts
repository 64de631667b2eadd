import { assertCommandSize, CommandAnalysis } from '../command-analysis.ts';
import type { Effect } from '../effect.ts';
import { lazyTextOf, stdinOf } from '../lazy-text.ts';
import { type CallEnvironment, isKnown, type ProgramCall, UNKNOWN } from '../program-call.ts';
import { newScriptText } from '../programs/shells.ts';
import { runBash } from '../shell/bash.ts';
import { PowerShellSession } from './session.ts';
import { runPowerShellScript } from './statements.ts';

/** What a PowerShell command line would do, found without running any of it. */
export async function powershellEffects(command: string, setting: CallEnvironment): Promise<Effect[]> {
  assertCommandSize(command);
  const line = new CommandAnalysis(setting, runBash);
  const run = Object.assign(line.emitRun(['pwsh'], setting.cwd), { wraps: true });
  const call = line.createCall(run, { cwd: setting.cwd, env: line.env, stdin: stdinOf(''), stdout: [] });
  await runPowerShellScript(command, new PowerShellSession(call));
  return line.effects;
}

/** Whether an argument is one of the short forms, or a start of the name at least as long as the first of them. */
const names = (arg: string, name: string, ...short: string[]) => {
  const typed = /^(?:--?|\/)(\w+)$/.exec(arg)?.[1]?.toLowerCase() ?? UNKNOWN;
  return short.includes(typed) || (name.startsWith(typed) && typed.startsWith(short[0] ?? ''));
};

const VALUED = [
  ['executionpolicy', 'ex', 'ep'],
  ['windowstyle', 'w'],
  ['outputformat', 'o', 'of'],
  ['inputformat', 'inp', 'if'],
  ['configurationname', 'config'],
  ['settingsfile', 'settings'],
] as const;

/** The code that the arguments give or name. */
async function codeOf(session: PowerShellSession): Promise<string> {
  const { hostCall: shell } = session;
  const fed = async (word = '-') => (await newScriptText(shell, session.normalizePath(word))) ?? UNKNOWN;
  const commandFrom = (at: number) => (shell.args[at] === '-' ? fed() : shell.args.slice(at).join(' '));
  for (let at = 0; at < shell.args.length; at++) {
    const [arg = '', value = UNKNOWN] = shell.args.slice(at, at + 2);
    if (names(arg, 'command', 'c')) return commandFrom(at + 1);
    if (names(arg, 'file', 'f')) return fed(value);
    if (names(arg, 'encodedcommand', 'e', 'ec'))
      return isKnown(value) ? Buffer.from(value, 'base64').toString('utf16le') : UNKNOWN;
    if (names(arg, 'workingdirectory', 'wo', 'wd')) {
      session.cwd = shell.locate(session.normalizePath(value));
      at++;
    } else if (VALUED.some(([name, ...short]) => names(arg, name, ...short))) at++;
    else if (!/^-./.test(arg)) return shell.name === 'pwsh' ? fed(arg) : commandFrom(at);
  }
  return fed();
}

/** `pwsh` and `powershell` as programs. */
export async function pwsh(call: ProgramCall): Promise<void> {
  const session = new PowerShellSession(call);
  call.print(lazyTextOf());
  await runPowerShellScript(await codeOf(session), session);
}
