import { builtInGates } from '../../../modules/index.ts';
import { formatGateState, type ListedGate } from '../../engine/custom-gates/list-gates.ts';
import { formatFindings } from '../../engine/format-verdict.ts';
import { getProjectStatus, type ProjectStatus } from '../../engine/status.ts';
import { findRunningResident } from '../../hook/resident/address.ts';
import { describeWaiver } from '../../project/active-overrides.ts';
import { unacceptedChangesProblem } from '../../project/policy/unaccepted-changes.ts';
import { fitsLightSize } from '../../project/repo/light-branch.ts';
import { noTestReason } from '../../project/repo/no-test.ts';
import { terminalSafe } from '../../shared/text.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import { type Paint, renderProblem, type Style } from './frame/colour.ts';

type Report = ProjectStatus & {
  resident: { pid: number; port: number } | null;
  /** A person's `strut no-test`. It no longer `covers` a branch that has outgrown the light size. */
  noTest: { reason: string; covers: boolean } | null;
};

function branchLine(branch: ProjectStatus['branch']): string {
  if (!branch) return 'none: this is not a git repository, or it is a bare one';
  if (!branch.name) return 'none: HEAD is detached';
  if (branch.isProtected) return `${branch.name} (protected)`;
  return branch.tracks ? `${branch.name} (tracks ${branch.remote})` : branch.name;
}

const OFF_LINES = {
  here: 'in this project; the guards stay on. `strut on` ends this.',
  everywhere: 'everywhere, the guards too. `strut on` ends this.',
};

const untrustedLine = (keys: string[]): string =>
  `not trusted, so ${keys.join(', ')} cannot weaken the guards or your global gates. \`strut trust\` applies it in full.`;

const noTestLine = ({ reason, covers }: NonNullable<Report['noTest']>): string =>
  `agreed by a person${covers ? '' : ', but the branch has outgrown it'}: ${reason}`;

const customGateLine = (gate: ListedGate) => `${terminalSafe(gate.id)} (${gate.scope}, ${formatGateState(gate)})`;

function render(status: Report, paint: Paint): string {
  const { root, off, waiting, untrusted, resident, workflow, noTest } = status;
  const row = (label: string, value: string, style?: Style) => paint(style, label, 10) + value;
  return [
    row('Project', root),
    ...(off ? [row('Off', OFF_LINES[off], 'warn')] : []),
    ...status.waivers.map((waiver) => row('Waiver', describeWaiver(waiver), 'warn')),
    ...(noTest ? [row('No test', noTestLine(noTest), 'warn')] : []),
    ...(waiting.length ? [row('Waiting', renderProblem(unacceptedChangesProblem(waiting), paint))] : []),
    ...(untrusted.length ? [row('Policy', untrustedLine(untrusted))] : []),
    ...status.own.map((gate) => row(gate.kind === 'rule' ? 'Rule' : 'Module', customGateLine(gate))),
    row('Resident', resident ? `running (pid ${resident.pid})` : 'not running'),
    row('Branch', branchLine(status.branch)),
    ...(status.exemption ? [row('Gates', `No work branch, spec or test is needed ${status.exemption}.`)] : []),
    row('Spec', status.spec ?? 'none'),
    row('Task', status.task ?? 'none'),
    row('Workflow', workflow ? `${workflow.name}, at step ${workflow.step}` : 'none running'),
    ...(workflow?.missing ?? []).map((problem) => `  ${renderProblem(problem, paint)}`),
    '',
    ...status.changes.flatMap(({ kind, path, refused, findings }) => [
      `Changing ${kind} files: ${refused ? paint('bad', 'refused') + (findings.every(({ needs }) => needs) ? '' : ` (tried ${path})`) : paint('good', 'allowed')}`,
      ...formatFindings(findings, root).map((line) => `  ${line}`),
    ]),
  ].join('\n');
}

export const addStatusCommand: AddCommand = (program, { workspace, report }) =>
  jsonCommand(program, 'status', 'show the branch, spec, task and step, and what is refused and why').action(
    async () => {
      const running = findRunningResident(workspace.store.dir);
      const project = await workspace.currentProject();
      const { checkout } = project;
      const status = await getProjectStatus(project, builtInGates);
      const reason = checkout && (await noTestReason(project, checkout));
      const noTest = reason ? { reason, covers: await fitsLightSize(checkout) } : null;
      report({ ...status, noTest, resident: running ? { pid: running.pid, port: running.port } : null }, render);
    },
  );
