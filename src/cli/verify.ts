import { Argument } from 'commander';
import { describe } from '../base/problem.ts';
import { Checks } from '../checks/checks.ts';
import type { VerifyResult } from '../checks/verify.ts';
import { VERBS, type Verb } from '../policy/checks.ts';
import type { AddCommand } from './command.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const LABELS: Record<VerifyResult['state'], string> = {
  passed: 'passed',
  failed: 'failed',
  stale: 'does not count',
  'never-run': 'not run',
  'cannot-run': 'not run',
  'not-applicable': 'not applicable',
};

function row({ verb, state, reused, evidence }: VerifyResult): string {
  const note = reused ? ' (earlier, on the same code)' : evidence?.redness === 'red' ? ' (red: a new failure)' : '';
  return `${verb.padEnd(14)}${LABELS[state]}${note}`;
}

const render = ({ checks }: { checks: VerifyResult[] }): string =>
  [...checks.map(row), ...checks.flatMap(({ problem }) => (problem ? describe(problem) : []))].join('\n');

export const addVerify: AddCommand = (program, { workspace, report, exitWith }) =>
  program
    .command('verify')
    .description("run the project's checks, and record the results against a hash of the code")
    .addArgument(new Argument('[verb...]', 'all of them if left out').choices(VERBS))
    .option('--force', 'run even what has passed on this code')
    .option('--json', "print JSON; the checks' own output goes to stderr")
    .action(async (verbs: Verb[], options: { force?: boolean; json?: boolean }) => {
      const interruption = new AbortController();
      for (const signal of SIGNALS) process.once(signal, () => interruption.abort());
      const stream = options.json ? process.stderr : process.stdout;
      const checks = await new Checks(await workspace.here()).verify(verbs.length ? verbs : VERBS, {
        force: options.force,
        signal: interruption.signal,
        onOutput: (text) => stream.write(text),
      });
      const ok = checks.every(({ problem }) => !problem);
      report(options, { ok, checks }, render);
      if (!ok) exitWith(1);
    });
