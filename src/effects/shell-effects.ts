import { BadInput } from '../shared/errors.ts';
import { CommandAnalysis, type ProcessContext } from './command-analysis.ts';
import type { Effect } from './effect.ts';
import { concatLazyText, stdinOf } from './lazy-text.ts';
import type { CallEnvironment } from './program-call.ts';
import { programFor } from './programs/index.ts';
import { runBash } from './shell/bash.ts';
import { lineStateOf } from './shell/shell.ts';
import { markPrintedSecretsSeen } from './shell/sourced-secrets.ts';

const MAX_COMMAND_BYTES = 1 << 20;

/**
 * What a command line would do, found without running any of it. Throws `BadInput` if it is over a limit.
 * With `isRemote`, it runs on another machine, so this disk decides none of its conditions.
 */
export async function shellEffects(
  { dialect, command, isRemote }: { dialect: 'bash' | 'powershell'; command: string; isRemote?: boolean },
  environment: CallEnvironment,
): Promise<Effect[]> {
  if (Buffer.byteLength(command) > MAX_COMMAND_BYTES)
    throw new BadInput('The command is over the limit of 1 MiB. Split it, or write the text with the Write tool.');
  const analysis = new CommandAnalysis(environment, runBash, programFor);
  lineStateOf(analysis).isExact = dialect === 'bash' && !isRemote;
  const context: ProcessContext = { cwd: environment.cwd, env: analysis.env, stdin: stdinOf(''), stdout: [] };
  if (dialect === 'bash') {
    await runBash(analysis, command, context);
    await markPrintedSecretsSeen(analysis, concatLazyText(context.stdout));
  } else {
    const { runPowerShell } = await import('./powershell/powershell.ts');
    const run = Object.assign(analysis.emitRun(['pwsh'], context.cwd), { wraps: true });
    await runPowerShell(analysis.createCall(run, context), command);
  }
  return analysis.effects;
}
