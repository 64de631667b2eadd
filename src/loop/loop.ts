import { assertPerson } from '../base/caller.ts';
import { BadInput, messageOf, Refused } from '../base/errors.ts';
import { processStart } from '../base/process-start.ts';
import { commandLine } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { activeRun } from '../workflow/active-run.ts';
import { approveStep, rejectStep } from '../workflow/approvals.ts';
import { takeUp } from '../workflow/moves.ts';
import { Driver, type Driving } from './drive.ts';
import { type Ending, Journal } from './journal.ts';
import { keepLessons } from './lessons.ts';
import { checkTools, openingNotices } from './preflight.ts';
import { foldersOf, loopWorkflow, newJournal, prepare } from './prepare.ts';
import { writeReport } from './report.ts';
import { holdingSpec } from './spec-claim.ts';

/** `replayed` is a performer that needs no client. */
export type Means = Omit<Driving, 'journal' | 'retrySeconds'> & { replayed?: boolean };

export interface Answer {
  approve?: boolean;
  /** Kept with the approval. */
  note?: string;
  reject?: string;
}

export interface LoopSummary {
  id: string;
  state: Ending['state'] | 'running';
  why: string;
  branch: string;
  worktree: string;
  usd: number;
  report: string;
  /** The one command that goes on. */
  resume?: string;
}

function summaryOf(journal: Journal): LoopSummary {
  const { id, branch, worktree } = journal.record;
  const last = journal.events('start', 'resume', 'end').at(-1);
  const isRunning = last && last.type !== 'end' && processStart(last.pid) === last.started;
  const { state, why } =
    last?.type === 'end'
      ? last
      : { state: isRunning ? ('running' as const) : ('stopped' as const), why: isRunning ? '' : 'Its process ended.' };
  const needsPerson = state === 'waiting' || state === 'halted';
  const resume =
    state === 'finished' || state === 'running'
      ? undefined
      : commandLine('strut', 'loop', '--resume', id, ...(needsPerson ? ['--approve'] : []));
  return { id, state, why, branch, worktree, usd: journal.usd, report: journal.reportPath, resume };
}

export const listLoops = ({ root }: Project): LoopSummary[] => Journal.all(root).map(summaryOf);

const unfinished = ({ root }: Project) =>
  Journal.all(root).filter((journal) => summaryOf(journal).state !== 'finished');

/** However it ends, the loop leaves its events and its report. */
async function drive(
  home: Project,
  journal: Journal,
  means: Means,
  type: 'start' | 'resume',
  answer?: (project: Project) => Promise<void>,
): Promise<LoopSummary> {
  await journal.add({ type, pid: process.pid, started: processStart(process.pid) });
  let ending: Ending;
  try {
    const project = await prepare(home, journal, means.signal);
    if (type === 'start') for (const notice of await openingNotices(home, project)) means.progress(notice);
    if (await activeRun(project)) await takeUp(project, loopWorkflow(home).workflow.limits);
    await answer?.(await home.workspace.reopen(project));
    ending = await new Driver(project, { ...means, journal, retrySeconds: home.policy.loop.retry_seconds }).run();
  } catch (error) {
    ending = { state: 'stopped', why: messageOf(error) };
  }
  await journal.add({ type: 'end', ...ending });
  keepLessons(journal);
  const summary = summaryOf(journal);
  await writeReport(home, journal, summary);
  await home.audit({
    kind: 'loop',
    summary: `${summary.id} ${summary.state}: ${summary.why}`,
    detail: { usd: summary.usd },
  });
  return summary;
}

const joined = (means: Means, lost: AbortSignal): Means => ({
  ...means,
  signal: AbortSignal.any([means.signal, lost]),
});

export async function startLoop(home: Project, given: string, means: Means): Promise<LoopSummary> {
  home.requireCheckout();
  const folders = foldersOf(home, given);
  loopWorkflow(home);
  await checkTools(home, !means.replayed);
  return holdingSpec(home, folders.spec, async (lost) => {
    const earlier = unfinished(home).find(
      ({ record }) => record.spec === folders.spec && home.workspace.store.runs.has(record.worktree),
    );
    if (earlier) {
      const { id, resume, worktree } = summaryOf(earlier);
      throw new Refused(
        `The loop ${id} on this spec is not finished. Next: run \`${resume}\`, or discard it with \`strut-workflow reset\` in ${worktree}`,
      );
    }
    const journal = await newJournal(home, folders, means.replayed ? ['git'] : ['git', 'claude', 'gh']);
    return drive(home, journal, joined(means, lost), 'start');
  });
}

/** `wanted` is a loop's id or its spec's folder. Without it, the only loop that is not finished. */
export async function resumeLoop(
  home: Project,
  wanted: string | undefined,
  { approve, note, reject }: Answer,
  means: Means,
): Promise<LoopSummary> {
  if (approve || reject !== undefined)
    assertPerson(home.workspace.caller.env, `strut loop --${approve ? 'approve' : 'reject'}`);
  const named = wanted?.replace(/\/$/, '');
  const isWanted = ({ record: { id, source, spec } }: Journal) =>
    !named || [id, source, spec].some((name) => name === named || name.endsWith(`/${named}`));
  const candidates = unfinished(home).filter(isWanted);
  const journal = candidates.at(-1);
  if (!journal)
    throw new BadInput(
      `There is no unfinished loop${named ? ` called ${named}` : ''} here. \`strut loop --list\` shows them all.`,
    );
  if (candidates.some(({ record }) => record.spec !== journal.record.spec)) {
    throw new BadInput(`Say which loop: ${candidates.map(({ record }) => record.id).join(', ')}.`);
  }
  await checkTools(home, !means.replayed);
  async function answer(project: Project): Promise<void> {
    if (approve) await approveStep(project, { note });
    else if (reject !== undefined) await rejectStep(project, { reason: reject });
  }
  return holdingSpec(home, journal.record.spec, (lost) => drive(home, journal, joined(means, lost), 'resume', answer));
}
