import { builtInGates } from '../../../modules/index.ts';
import { formatGateState } from '../../engine/custom-gates/list-gates.ts';
import { formatFindings } from '../../engine/format-verdict.ts';
import { getProjectStatus, type ProjectStatus } from '../../engine/status.ts';
import { findRunningResident } from '../../hook/resident/address.ts';
import { describeWaiver } from '../../project/active-overrides.ts';
import { unacceptedChangesProblem } from '../../project/policy/unaccepted-changes.ts';
import { formatProblem } from '../../shared/problem.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { AddCommand } from './command.ts';

type Report = ProjectStatus & { resident: { pid: number; port: number } | null };

function branchLine(branch: ProjectStatus['branch']): string {
  if (!branch) return 'none: this is no git repository, or a bare one';
  if (!branch.name) return 'none: HEAD is detached';
  if (branch.isProtected) return `${branch.name} (protected)`;
  return branch.tracks ? `${branch.name} (tracks ${branch.remote})` : branch.name;
}

const OFF = {
  here: 'in this project; the guards stay on. `strut on` ends this.',
  everywhere: 'everywhere, the guards too. `strut on` ends this.',
};

const untrustedLine = (keys: string[]): string =>
  `not trusted, so ${keys.join(', ')} cannot weaken the guards or your global gates. \`strut trust\` makes it count.`;

function render({
  root,
  branch,
  spec,
  task,
  workflow,
  changes,
  off,
  waivers,
  untrusted,
  waiting,
  own,
  resident,
}: Report): string {
  const row = (label: string, value: string) => `${label.padEnd(10)}${value}`;
  return [
    row('Project', root),
    ...(off ? [row('Off', OFF[off])] : []),
    ...waivers.map((waiver) => row('Waiver', describeWaiver(waiver))),
    ...(waiting.length ? [row('Waiting', formatProblem(unacceptedChangesProblem(waiting)))] : []),
    ...(untrusted.length ? [row('Policy', untrustedLine(untrusted))] : []),
    ...own.map((gate) =>
      row(
        gate.kind === 'rule' ? 'Rule' : 'Module',
        `${terminalSafe(gate.id)} (${gate.scope}, ${formatGateState(gate)})`,
      ),
    ),
    row('Resident', resident ? `running (pid ${resident.pid})` : 'not running'),
    row('Branch', branchLine(branch)),
    row('Spec', spec ?? 'none'),
    row('Task', task ?? 'none'),
    row('Workflow', workflow ? `${workflow.name}, at step ${workflow.step}` : 'none running'),
    ...(workflow?.missing ?? []).map((problem) => `  ${formatProblem(problem)}`),
    '',
    ...changes.flatMap(({ kind, path, refused, findings }) => [
      `Changing ${kind} files: ${refused ? `refused (tried ${path})` : 'allowed'}`,
      ...formatFindings(findings, root).map((line) => `  ${line}`),
    ]),
  ].join('\n');
}

export const addStatusCommand: AddCommand = (program, { workspace, report }) =>
  program
    .command('status')
    .description('show the branch, spec, task and step, and what is refused now and why')
    .option('--json', 'print JSON')
    .action(async (options: { json?: boolean }) => {
      const found = findRunningResident(workspace.store.dir);
      const resident = found ? { pid: found.pid, port: found.port } : null;
      report(
        options,
        { ...(await getProjectStatus(await workspace.currentProject(), builtInGates)), resident },
        render,
      );
    });
