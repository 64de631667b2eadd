import { BadInput } from '../../shared/errors.ts';
import { formatDuration, terminalSafe } from '../../shared/text.ts';
import { PROOF_RUNS, type Proof, type ProofRow, proofProblems, proofSections } from '../../workflow/proof/proof.ts';
import { Proofs } from '../../workflow/proof/proofs.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import { type Paint, renderProblem, type Style } from './frame/colour.ts';

const STYLES: Record<ProofRow['outcome'], Style | undefined> = { passed: 'good', failed: 'bad', skipped: undefined };
const MAX_LISTED = 10;

function renderRow({ run, outcome, summary }: ProofRow, paint: Paint): string {
  return `${PROOF_RUNS[run].padEnd(35)}${paint(STYLES[outcome], outcome, 9)}${summary}`;
}

/** A proof's table, and the lists below it. */
export function renderProof(proof: Proof, paint: Paint): string {
  const lists = proofSections(proof).flatMap(({ heading, items }) => [
    `${heading}:`,
    ...items.slice(0, MAX_LISTED).map((item) => `  ${terminalSafe(item)}`),
    ...(items.length > MAX_LISTED ? [`  and ${items.length - MAX_LISTED} more, which --json lists`] : []),
  ]);
  return [...proof.rows.map((row) => renderRow(row, paint)), ...lists].join('\n');
}

function render(proof: Proof, paint: Paint): string {
  const problems = proofProblems(proof).map((problem) => renderProblem(problem, paint));
  const verdict = problems.length ? paint('bad', 'The proof fails') : paint('good', 'The proof holds');
  return [renderProof(proof, paint), `${verdict} (${formatDuration(proof.milliseconds)}).`, ...problems].join('\n');
}

export const addProveCommand: AddCommand = (program, { workspace, terminal, report, exitWith }) =>
  jsonCommand(program, 'prove', "show that the branch's tests hold its change, and that none was weakened")
    .option('--all', 'empty every changed function, however long that takes')
    .option('--base <revision>', 'compare with where the branch left this one; such a proof opens no gate')
    .action(async (options: { all?: boolean; base?: string }) => {
      const project = await workspace.currentProject();
      const { worktree } = project.requireCheckout();
      const [head, other] = options.base ? [await worktree.resolve('HEAD'), await worktree.resolve(options.base)] : [];
      const base = head && other && (await worktree.mergeBase(head, [other]));
      if (options.base && !base)
        throw new BadInput(
          `"${options.base}" shares no commit with HEAD. Next: give a branch that this work started from`,
        );
      const proof = await new Proofs(project).prove({
        all: options.all,
        base,
        signal: terminal.catchInterrupt(),
        onProgress: (text) => terminal.stderr.write(`… ${terminalSafe(text)}\n`),
      });
      const problems = proofProblems(proof);
      report({ ok: !problems.length, problems, ...proof }, render);
      if (problems.length) exitWith(1);
    });
