import { modules } from '../../modules/index.ts';
import { describe } from '../base/problem.ts';
import { findingLines } from '../engine/explain-verdict.ts';
import { type Status, statusOf } from '../engine/status.ts';
import type { AddCommand } from './command.ts';

function branchLine(branch: Status['branch']): string {
  if (!branch) return 'none: this is no git repository';
  if (!branch.name) return 'none: HEAD is detached';
  if (branch.isProtected) return `${branch.name} (protected)`;
  return branch.tracks ? `${branch.name} (tracks ${branch.remote})` : branch.name;
}

function render({ root, branch, spec, task, workflow, changes }: Status): string {
  const row = (label: string, value: string) => `${label.padEnd(10)}${value}`;
  return [
    row('Project', root),
    row('Branch', branchLine(branch)),
    row('Spec', spec ?? 'none'),
    row('Task', task ?? 'none'),
    row('Workflow', workflow ? `${workflow.name}, at step ${workflow.step}` : 'none running'),
    ...(workflow?.missing ?? []).map((problem) => `  ${describe(problem)}`),
    '',
    ...changes.flatMap(({ kind, path, refused, findings }) => [
      `Changing ${kind} files: ${refused ? `refused (tried ${path})` : 'allowed'}`,
      ...findingLines(findings, root).map((line) => `  ${line}`),
    ]),
  ].join('\n');
}

export const addStatus: AddCommand = (program, { workspace, report }) =>
  program
    .command('status')
    .description('show the branch, spec, task and step, and what is refused now and why')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) =>
      report(options, await statusOf(await workspace.here(), modules), render),
    );
