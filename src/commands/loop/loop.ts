import type { Project } from '../../project/project.ts';
import { assertHuman } from '../../shared/caller.ts';
import { BadInput, errorMessage, Refused } from '../../shared/errors.ts';
import { processStartTime } from '../../shared/process-start.ts';
import { formatDuration } from '../../shared/text.ts';
import { type ActiveRun, loadActiveRun } from '../../workflow/active-run.ts';
import { approveStep, rejectStep } from '../../workflow/approvals.ts';
import { countIterations } from '../../workflow/machine/limits.ts';
import { resumeWithSettings } from '../../workflow/run-operations.ts';
import { Driver, type DriverOptions } from '../driver/driver.ts';
import type { DriverResult } from '../driver/journal.ts';
import { LoopJournal } from './journal.ts';
import { saveLessonsAndBacklog } from './lessons.ts';
import { assertLoopPrerequisites, loopStartNotices } from './preflight.ts';
import { createLoopJournal, followRenamedBranch, prepareLoopWorktree, resolveLoopFolders } from './prepare.ts';
import { writeLoopReport } from './report.ts';
import { loadLoopWorkflow, loopModifiers, withCurrentSettings } from './settings.ts';
import { withSpecClaim } from './spec-claim.ts';
import { type LoopSummary, summarizeLoop } from './summary.ts';

/** `replayed` means that `runAgent` plays back recorded agents, so Claude Code need not be installed. */
export type LoopOptions = Omit<DriverOptions, 'journal' | 'retrySeconds' | 'onWork'> & { replayed?: boolean };

export interface ResumeDecision {
  approve?: boolean;
  /** Stored with the approval. */
  note?: string;
  reject?: string;
}

export const listLoops = ({ root }: Project): LoopSummary[] => LoopJournal.all(root).map(summarizeLoop);

const unfinishedLoops = ({ root }: Project) =>
  LoopJournal.all(root).filter((journal) => summarizeLoop(journal).state !== 'finished');

async function applyDecision(project: Project, { approve, note, reject }: ResumeDecision): Promise<void> {
  if (approve) await approveStep(project, { note });
  else if (reject !== undefined) await rejectStep(project, { reason: reject });
}

function progressLine(
  { step, task, stored }: ActiveRun,
  actor: string,
  journal: LoopJournal,
  startedAt: number,
): string {
  const stage = `${step.id}${task ? ` ${task.id}` : ''}`.padEnd(14);
  const iteration = `iteration ${countIterations(stored.state)}/${stored.workflow.limits?.iterations}`;
  const elapsed = formatDuration(Date.now() - startedAt).padStart(6);
  return `${elapsed}  $${journal.costUsd.toFixed(2)}  ${iteration}  ${stage}  ${actor}`;
}

/**
 * Runs the loop until it finishes or has to stop. It writes the report even after an error. `home` is the checkout that
 * the loop was started from. A resumed loop has a `decision`, which may be empty.
 */
async function runLoop(home: Project, journal: LoopJournal, options: LoopOptions, decision?: ResumeDecision) {
  const type = decision ? 'resume' : 'start';
  await journal.add({ type, pid: process.pid, started: processStartTime(process.pid) });
  let result: DriverResult;
  try {
    const project = await prepareLoopWorktree(home, journal, options.signal);
    if (type === 'start') for (const notice of await loopStartNotices(home, project)) options.progress(notice);
    if (await loadActiveRun(project))
      await resumeWithSettings(project, (stored) => withCurrentSettings(home, stored), loopModifiers(home));
    if (decision) await applyDecision(await home.workspace.reopen(project), decision);
    const startedAt = Date.now();
    const onWork = (activeRun: ActiveRun, actor: string) =>
      options.progress(progressLine(activeRun, actor, journal, startedAt));
    const progress = (line: string) => options.progress(`        ${line}`);
    const retrySeconds = home.policy.loop.retry_seconds;
    result = await new Driver(project, { ...options, journal, retrySeconds, onWork, progress }).run();
  } catch (error) {
    result = { state: 'stopped', why: errorMessage(error) };
  }
  await journal.add({ type: 'end', ...result });
  await followRenamedBranch(home, journal);
  saveLessonsAndBacklog(journal);
  const summary = summarizeLoop(journal);
  await writeLoopReport(home, journal, summary);
  const { id, state, why, usd } = summary;
  await home.audit({ kind: 'loop', summary: `${id} ${state}: ${why}`, detail: { usd } });
  return summary;
}

/** Starts a loop on the source documents in `folder`, in a worktree and on a branch of its own. */
export async function startLoop(home: Project, folder: string, options: LoopOptions): Promise<LoopSummary> {
  home.requireCheckout();
  const folders = resolveLoopFolders(home, folder);
  loadLoopWorkflow(home);
  await assertLoopPrerequisites(home, !options.replayed);
  return withSpecClaim(home, folders.spec, options.signal, async (signal) => {
    const earlier = unfinishedLoops(home).find(
      ({ metadata }) => metadata.spec === folders.spec && home.store.runs.hasActive(metadata.worktree),
    );
    if (earlier) {
      const { id, resume, worktree } = summarizeLoop(earlier);
      throw new Refused(
        `The loop ${id} on this spec is not finished. Next: run \`${resume}\`, or discard it with \`strut-workflow reset\` in ${worktree}`,
      );
    }
    const journal = await createLoopJournal(home, folders, options.replayed ? ['git'] : ['git', 'claude', 'gh']);
    return runLoop(home, journal, { ...options, signal });
  });
}

/** `wanted` is a loop's id, or the folder of its documents or spec. It is optional if one loop is unfinished. */
export async function resumeLoop(
  home: Project,
  wanted: string | undefined,
  { approve, note, reject }: ResumeDecision,
  options: LoopOptions,
): Promise<LoopSummary> {
  if (approve || reject !== undefined) assertHuman(home.caller.env, `strut loop --${approve ? 'approve' : 'reject'}`);
  const named = wanted?.replace(/\/$/, '');
  const isWanted = ({ metadata: { id, source, spec } }: LoopJournal) =>
    !named || [id, source, spec].some((name) => name === named || name.endsWith(`/${named}`));
  const candidates = unfinishedLoops(home).filter(isWanted);
  const journal = candidates.at(-1);
  const called = named ? ` called ${named}` : '';
  if (!journal) throw new BadInput(`There is no unfinished loop${called} here. \`strut loop --list\` shows them all.`);
  if (candidates.some(({ metadata }) => metadata.spec !== journal.metadata.spec)) {
    throw new BadInput(`Say which loop: ${candidates.map(({ metadata }) => metadata.id).join(', ')}.`);
  }
  await assertLoopPrerequisites(home, !options.replayed);
  return withSpecClaim(home, journal.metadata.spec, options.signal, (signal) =>
    runLoop(home, journal, { ...options, signal }, { approve, note, reject }),
  );
}
