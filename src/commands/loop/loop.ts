import type { Project } from '../../project/project.ts';
import { assertHuman } from '../../shared/caller.ts';
import { BadInput, errorMessage, Refused } from '../../shared/errors.ts';
import { processStartTime } from '../../shared/process-start.ts';
import { shellJoin } from '../../shared/text.ts';
import { loadActiveRun } from '../../workflow/active-run.ts';
import { approveStep, rejectStep } from '../../workflow/approvals.ts';
import { resumeWithLimits } from '../../workflow/run-operations.ts';
import { LoopDriver, type LoopDriverOptions } from './driver.ts';
import { LoopJournal, type LoopResult } from './journal.ts';
import { saveLessonsAndBacklog } from './lessons.ts';
import { assertLoopPrerequisites, loopStartNotices } from './preflight.ts';
import { createLoopJournal, loadLoopWorkflow, prepareLoopWorktree, resolveLoopFolders } from './prepare.ts';
import { writeLoopReport } from './report.ts';
import { withSpecClaim } from './spec-claim.ts';

/** `replayed` is a performer that needs no client. */
export type LoopOptions = Omit<LoopDriverOptions, 'journal' | 'retrySeconds'> & { replayed?: boolean };

export interface ResumeDecision {
  approve?: boolean;
  /** Kept with the approval. */
  note?: string;
  reject?: string;
}

export interface LoopSummary {
  id: string;
  state: LoopResult['state'] | 'running';
  why: string;
  branch: string;
  worktree: string;
  usd: number;
  report: string;
  /** The one command that goes on. */
  resume?: string;
}

function summaryOf(journal: LoopJournal): LoopSummary {
  const { id, branch, worktree } = journal.metadata;
  const last = journal.events('start', 'resume', 'end').at(-1);
  const isRunning = last && last.type !== 'end' && processStartTime(last.pid) === last.started;
  const { state, why } =
    last?.type === 'end'
      ? last
      : { state: isRunning ? ('running' as const) : ('stopped' as const), why: isRunning ? '' : 'Its process ended.' };
  const needsPerson = state === 'waiting' || state === 'halted';
  const resume =
    state === 'finished' || state === 'running'
      ? undefined
      : shellJoin('strut', 'loop', '--resume', id, ...(needsPerson ? ['--approve'] : []));
  return { id, state, why, branch, worktree, usd: journal.costUsd, report: journal.reportPath, resume };
}

export const listLoops = ({ root }: Project): LoopSummary[] => LoopJournal.all(root).map(summaryOf);

const unfinished = ({ root }: Project) =>
  LoopJournal.all(root).filter((journal) => summaryOf(journal).state !== 'finished');

/** However it ends, the loop leaves its events and its report. */
async function drive(
  home: Project,
  journal: LoopJournal,
  means: LoopOptions,
  type: 'start' | 'resume',
  answer?: (project: Project) => Promise<void>,
): Promise<LoopSummary> {
  await journal.add({ type, pid: process.pid, started: processStartTime(process.pid) });
  let ending: LoopResult;
  try {
    const project = await prepareLoopWorktree(home, journal, means.signal);
    if (type === 'start') for (const notice of await loopStartNotices(home, project)) means.progress(notice);
    if (await loadActiveRun(project)) await resumeWithLimits(project, loadLoopWorkflow(home).workflow.limits);
    await answer?.(await home.workspace.reopen(project));
    ending = await new LoopDriver(project, { ...means, journal, retrySeconds: home.policy.loop.retry_seconds }).run();
  } catch (error) {
    ending = { state: 'stopped', why: errorMessage(error) };
  }
  await journal.add({ type: 'end', ...ending });
  saveLessonsAndBacklog(journal);
  const summary = summaryOf(journal);
  await writeLoopReport(home, journal, summary);
  await home.audit({
    kind: 'loop',
    summary: `${summary.id} ${summary.state}: ${summary.why}`,
    detail: { usd: summary.usd },
  });
  return summary;
}

const joined = (means: LoopOptions, lost: AbortSignal): LoopOptions => ({
  ...means,
  signal: AbortSignal.any([means.signal, lost]),
});

export async function startLoop(home: Project, given: string, means: LoopOptions): Promise<LoopSummary> {
  home.requireCheckout();
  const folders = resolveLoopFolders(home, given);
  loadLoopWorkflow(home);
  await assertLoopPrerequisites(home, !means.replayed);
  return withSpecClaim(home, folders.spec, async (lost) => {
    const earlier = unfinished(home).find(
      ({ metadata: record }) => record.spec === folders.spec && home.store.runs.hasActive(record.worktree),
    );
    if (earlier) {
      const { id, resume, worktree } = summaryOf(earlier);
      throw new Refused(
        `The loop ${id} on this spec is not finished. Next: run \`${resume}\`, or discard it with \`strut-workflow reset\` in ${worktree}`,
      );
    }
    const journal = await createLoopJournal(home, folders, means.replayed ? ['git'] : ['git', 'claude', 'gh']);
    return drive(home, journal, joined(means, lost), 'start');
  });
}

/** `wanted` is a loop's id or its spec's folder. Without it, the only loop that is not finished. */
export async function resumeLoop(
  home: Project,
  wanted: string | undefined,
  { approve, note, reject }: ResumeDecision,
  means: LoopOptions,
): Promise<LoopSummary> {
  if (approve || reject !== undefined) assertHuman(home.caller.env, `strut loop --${approve ? 'approve' : 'reject'}`);
  const named = wanted?.replace(/\/$/, '');
  const isWanted = ({ metadata: { id, source, spec } }: LoopJournal) =>
    !named || [id, source, spec].some((name) => name === named || name.endsWith(`/${named}`));
  const candidates = unfinished(home).filter(isWanted);
  const journal = candidates.at(-1);
  if (!journal)
    throw new BadInput(
      `There is no unfinished loop${named ? ` called ${named}` : ''} here. \`strut loop --list\` shows them all.`,
    );
  if (candidates.some(({ metadata: record }) => record.spec !== journal.metadata.spec)) {
    throw new BadInput(`Say which loop: ${candidates.map(({ metadata: record }) => record.id).join(', ')}.`);
  }
  await assertLoopPrerequisites(home, !means.replayed);
  async function answer(project: Project): Promise<void> {
    if (approve) await approveStep(project, { note });
    else if (reject !== undefined) await rejectStep(project, { reason: reject });
  }
  return withSpecClaim(home, journal.metadata.spec, (lost) =>
    drive(home, journal, joined(means, lost), 'resume', answer),
  );
}
