import { Argument } from 'commander';
import { CHECK_KINDS, type CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { formatColumns, terminalSafe } from '../../shared/text.ts';
import { describePreexistingFailures } from '../../workflow/checks/base-notices.ts';
import { isTestVerb } from '../../workflow/checks/baseline.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import type { CheckCommand } from '../../workflow/checks/find-commands.ts';
import type { VerifyResult } from '../../workflow/checks/verify.ts';
import type { AddCommand } from './command.ts';
import { type Paint, renderProblem, type Style } from './frame/colour.ts';

const LABELS: Record<VerifyResult['state'], [Style | undefined, string]> = {
  passed: ['good', 'passed'],
  failed: ['bad', 'failed'],
  'fails-on-base': [undefined, 'fails as on the base'],
  stale: ['warn', 'does not count'],
  'never-run': ['warn', 'not run'],
  'cannot-run': ['warn', 'not run'],
  'not-applicable': [undefined, 'not applicable'],
};

function row({ verb, state, evidence }: VerifyResult, paint: Paint): string {
  const { runs = [], redness } = evidence ?? {};
  const tests = runs.flatMap((run) => run.tests ?? []);
  const counts = (['passed', 'failed', 'skipped'] as const).flatMap((outcome) => {
    const { length } = tests.filter((test) => test.outcome === outcome);
    return length ? `${length} ${outcome}` : [];
  });
  const byExitCodeOnly = isTestVerb(verb) && runs.some((run) => !run.tests && run.outcome !== 'cannot-run');
  const notes = [
    redness === 'red' && 'red: a new failure',
    counts.join(', ') || (runs.some((run) => run.tests) && 'no test ran'),
    byExitCodeOnly && 'by exit code, as strut knows no test runner in this command',
    !isTestVerb(verb) && state === 'fails-on-base' && 'strut guessed this command, so it does not count',
  ].filter(Boolean);
  return `${verb.padEnd(14)}${paint(...LABELS[state])}${notes.length ? ` (${notes.join('; ')})` : ''}`;
}

function remarks({ state, problem, evidence }: VerifyResult, paint: Paint): string[] {
  const preexisting = state === 'fails-on-base' && evidence?.oldFailures;
  // A test-writing step asks for a failing test, so the usual advice to fix the failure would mislead the agent.
  if (evidence?.redness === 'red') return ['A new test fails before its code is written, as it should.'];
  const lines = [preexisting && describePreexistingFailures(preexisting), problem && renderProblem(problem, paint)];
  return lines.flatMap((line) => line || []);
}

const render = ({ checks }: { checks: VerifyResult[] }, paint: Paint): string =>
  [...checks.map((check) => row(check, paint)), ...checks.flatMap((check) => remarks(check, paint))].join('\n');

/** Each check's commands, or in `none` the reason that it has none. */
async function listChecks(project: Project, verbs: readonly CheckKind[]) {
  const checks = new Checks(project);
  const masked = async ({ probe, ...found }: CheckCommand) => ({ ...found, command: await maskSecrets(found.command) });
  return Promise.all(
    verbs.map(async (verb) => {
      const commands = await Promise.all((await checks.commandsFor(verb)).map(masked));
      const isOff = project.policy.checks[verb] === false;
      const none = isOff ? 'the policy switches it off' : 'the project has no script or tool for it';
      return { verb, commands, none: commands.length ? undefined : none };
    }),
  );
}

function renderList({ checks }: { checks: Awaited<ReturnType<typeof listChecks>> }): string {
  const rows = checks.flatMap(({ verb, commands, none }) =>
    none
      ? [[verb, '-', none]]
      : commands.map(({ command, folder, reason, guessed }) => [
          verb,
          `${terminalSafe(command)}${folder === '.' ? '' : `  (in ${folder})`}`,
          guessed ? `a guess: ${reason}` : reason,
        ]),
  );
  const hasGuess = checks.some(({ verb, commands }) => !isTestVerb(verb) && commands.some(({ guessed }) => guessed));
  return `${formatColumns(rows)}${hasGuess ? '\nA guessed command is ignored if it also fails on the base branch, unless it runs tests.' : ''}`;
}

export const addVerifyCommand: AddCommand = (program, { workspace, terminal, report, exitWith }) =>
  program
    .command('verify')
    .description("run the project's checks, and record the results against a hash of the code")
    .addArgument(new Argument('[verb...]', 'the checks to run; defaults to all').choices(CHECK_KINDS))
    .option('--list', 'show what would run, and why')
    .option('--force', "after a failure, run the base's check again instead of using its recorded result")
    .option('--json', "print JSON; the checks' own output goes to stderr")
    .action(async (named: CheckKind[], options: { list?: boolean; force?: boolean; json?: boolean }) => {
      const [project, verbs] = [await workspace.currentProject(), named.length ? named : CHECK_KINDS];
      if (options.list) return report({ checks: await listChecks(project, verbs) }, renderList);
      const stream = options.json ? terminal.stderr : terminal.stdout;
      const checks = await new Checks(project).verify(verbs, {
        force: options.force,
        signal: terminal.catchInterrupt(),
        onOutput: (text) => stream.write(text),
      });
      const ok = checks.every(({ problem }) => !problem);
      report({ ok, checks }, render);
      if (!ok) exitWith(1);
    });
