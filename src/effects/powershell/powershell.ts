import { newScriptText } from '../file-effects.ts';
import { lazyTextOf } from '../lazy-text.ts';
import { isKnown, type ProgramCall, UNKNOWN } from '../program-call.ts';
import { PowerShellSession } from './session.ts';
import { runPowerShellScript } from './statements.ts';

/** Simulates a command in a new PowerShell session. */
export const runPowerShell = (call: ProgramCall, command: string): Promise<unknown> =>
  runPowerShellScript(command, new PowerShellSession(call));

/** Whether `arg` is this `pwsh` option: a short form, or a prefix of `name` that starts with the first short form. */
const isOption = (arg: string, name: string, ...short: string[]) => {
  const typed = /^(?:--?|\/)(\w+)$/.exec(arg)?.[1]?.toLowerCase() ?? UNKNOWN;
  return short.includes(typed) || (name.startsWith(typed) && typed.startsWith(short[0] ?? ''));
};

const OPTIONS_WITH_VALUE = [
  ['executionpolicy', 'ex', 'ep'],
  ['windowstyle', 'w'],
  ['outputformat', 'o', 'of'],
  ['inputformat', 'inp', 'if'],
  ['configurationname', 'config'],
  ['settingsfile', 'settings'],
] as const;

/** The script that `pwsh` would run: from its arguments, a file or standard input. */
async function scriptToRun(session: PowerShellSession): Promise<string> {
  const { hostCall } = session;
  const readScript = async (word = '-') => (await newScriptText(hostCall, session.normalizePath(word))) ?? UNKNOWN;
  const commandFrom = (at: number) => (hostCall.args[at] === '-' ? readScript() : hostCall.args.slice(at).join(' '));
  for (let at = 0; at < hostCall.args.length; at++) {
    const [arg = '', value = UNKNOWN] = hostCall.args.slice(at, at + 2);
    if (isOption(arg, 'command', 'c')) return commandFrom(at + 1);
    if (isOption(arg, 'file', 'f')) return readScript(value);
    if (isOption(arg, 'encodedcommand', 'e', 'ec'))
      return isKnown(value) ? Buffer.from(value, 'base64').toString('utf16le') : UNKNOWN;
    if (isOption(arg, 'workingdirectory', 'wo', 'wd')) {
      session.cwd = hostCall.locate(session.normalizePath(value));
      at++;
    } else if (OPTIONS_WITH_VALUE.some(([name, ...short]) => isOption(arg, name, ...short))) at++;
    else if (!/^-./.test(arg)) return hostCall.name === 'pwsh' ? readScript(arg) : commandFrom(at);
  }
  return readScript();
}

/** `pwsh` and `powershell` as programs. */
export async function pwsh(call: ProgramCall): Promise<void> {
  const session = new PowerShellSession(call);
  call.print(lazyTextOf());
  await runPowerShellScript(await scriptToRun(session), session);
}
