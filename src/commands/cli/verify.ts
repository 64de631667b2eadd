import { Argument } from 'commander';
import { CHECK_KINDS, type CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { formatProblem } from '../../shared/problem.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { formatColumns, terminalSafe } from '../../shared/text.ts';
import { describePreexistingFailures } from '../../workflow/checks/base-notices.ts';
import { isTestVerb } from '../../workflow/checks/baseline.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import type { CheckCommand } from '../../workflow/checks/find-commands.ts';
import type { VerifyResult } from '../../workflow/checks/verify.ts';
import type { AddCommand } from './command.ts';

const LABELS: Record<VerifyResult['state'], string> = {
  passed: 'passed',
  failed: 'failed',
  'fails-on-base': 'fails as on the base',
  stale: 'does not count',
  'never-run': 'not run',
  'cannot-run': 'not run',
  'not-applicable': 'not applicable',
};

function row({ verb, state, evidence }: VerifyResult): string {
  const { runs = [], redness } = evidence ?? {};
  const tests = runs.flatMap((run) => run.tests ?? []);
  const counts = (['passed', 'failed', 'skipped'] as const).flatMap((outcome) => {
    const { length } = tests.filter((test) => test.outcome === outcome);
    return length ? `${length} ${outcome}` : [];
  });
  const isOpaque = isTestVerb(verb) && runs.some((run) => !run.tests && run.outcome !== 'cannot-run');
  const notes = [
    redness === 'red' && 'red: a new failure',
    counts.join(', ') || (runs.some((run) => run.tests) && 'no test ran'),
    isOpaque && 'by exit code, as strut knows no test runner in this command',
    !isTestVerb(verb) && state === 'fails-on-base' && 'strut guessed this command, so it does not count',
  ].filter(Boolean);
  return `${verb.padEnd(14)}${LABELS[state]}${notes.length ? ` (${notes.join('; ')})` : ''}`;
}

function remarks({ state, problem, evidence }: VerifyResult): string[] {
  const old = state === 'fails-on-base' && evidence?.oldFailures;
  // Red is what a step of tests asks for, and the advice to mend it would lead the agent astray.
  if (evidence?.redness === 'red') return ['A new test fails before its code is written, as it should.'];
  return [...(old ? [describePreexistingFailures(old)] : []), ...(problem ? [formatProblem(problem)] : [])];
}

const render = ({ checks }: { checks: VerifyResult[] }): string =>
  [...checks.map(row), ...checks.flatMap(remarks)].join('\n');

interface Listed {
  verb: CheckKind;
  commands: Omit<CheckCommand, 'probe'>[];
  /** Why there is no command. */
  none?: string;
}

async function listChecks(project: Project, verbs: readonly CheckKind[]): Promise<Listed[]> {
  const checks = new Checks(project);
  const shown = async ({ probe, ...found }: CheckCommand) => ({ ...found, command: await maskSecrets(found.command) });
  return Promise.all(
    verbs.map(async (verb) => {
      const commands = await Promise.all((await checks.commandsFor(verb)).map(shown));
      const none =
        project.policy.checks[verb] === false
          ? 'the policy switches it off'
          : 'the project has no script or tool for it';
      return { verb, commands, none: commands.length ? undefined : none };
    }),
  );
}

function renderList({ checks }: { checks: Listed[] }): string {
  const rows = checks.flatMap(({ verb, commands, none }) =>
    none
      ? [[verb, '-', none]]
      : commands.map(({ command, folder, reason, guessed }) => [
          verb,
          `${terminalSafe(command)}${folder === '.' ? '' : `  (in ${folder})`}`,
          guessed ? `a guess: ${reason}` : reason,
        ]),
  );
  const guesses = checks.some(({ verb, commands }) => !isTestVerb(verb) && commands.some(({ guessed }) => guessed));
  return `${formatColumns(rows)}${guesses ? '\nA guess that fails on the base too does not count, unless it runs tests.' : ''}`;
}

export const addVerifyCommand: AddCommand = (program, { workspace, terminal, report, exitWith }) =>
  program
    .command('verify')
    .description("run the project's checks, and record the results against a hash of the code")
    .addArgument(new Argument('[verb...]', 'all of them if left out').choices(CHECK_KINDS))
    .option('--list', 'show what would run, and why')
    .option('--force', "after a failure, run the base's check again instead of using its recorded result")
    .option('--json', "print JSON; the checks' own output goes to stderr")
    .action(async (named: CheckKind[], options: { list?: boolean; force?: boolean; json?: boolean }) => {
      const [project, verbs] = [await workspace.currentProject(), named.length ? named : CHECK_KINDS];
      if (options.list) return report(options, { checks: await listChecks(project, verbs) }, renderList);
      const stream = options.json ? terminal.stderr : terminal.stdout;
      const checks = await new Checks(project).verify(verbs, {
        force: options.force,
        signal: terminal.catchInterrupt(),
        onOutput: (text) => stream.write(text),
      });
      const ok = checks.every(({ problem }) => !problem);
      report(options, { ok, checks }, render);
      if (!ok) exitWith(1);
    });
