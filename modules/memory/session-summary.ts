// What strut recorded of one session: files changed, checks and refusals.

import { isAbsolute, resolve } from 'node:path';
import { CHECK_KINDS } from '../../src/project/policy/checks-schema.ts';
import type { Project } from '../../src/project/project.ts';
import { lstatFile } from '../../src/project/repo/file-state.ts';
import type { AuditRecord } from '../../src/project/store/audit-record.ts';
import { refusalReason } from '../../src/project/store/gate-results.ts';
import { latestEvents } from '../../src/project/store/query.ts';
import { isWithin, relativePosixPath, resolveRealPath } from '../../src/shared/files.ts';
import { CheckRunStore } from '../../src/workflow/checks/check-run-store.ts';
import { Checks } from '../../src/workflow/checks/checks.ts';
import { formatTruncatedList, maskAndTruncateAll } from './truncate.ts';

/** How far back in the audit log to look, over all sessions. */
const MAX_RECORDS = 20_000;
const MAX_REFUSALS = 3;
const EDIT = /^(?:Write|Edit|MultiEdit|NotebookEdit) (.+)/s;
const SHELL = /^(?:Bash|PowerShell) /;

/** What the edit tools wrote, then the uncommitted files that a command named and that changed after it. */
async function filesChanged({ root, checkout }: Project, calls: AuditRecord[]): Promise<string[]> {
  const passed = calls.filter(({ decision }) => decision !== 'deny' && decision !== 'ask');
  const edited = passed
    .flatMap(({ summary }) => EDIT.exec(summary)?.[1] ?? [])
    .map((path) => resolveRealPath(resolve(root, path)))
    .map((path) => (isWithin(root, path) ? relativePosixPath(root, path) : path));
  const namedAt = new Map<string, number>();
  for (const { summary, time } of passed.filter((call) => SHELL.test(call.summary)))
    for (const word of summary.split(/[\s'"<>|;&()=]+/)) namedAt.set(resolve(root, word), Date.parse(time));
  const named = ((namedAt.size && (await checkout?.worktree.status())) || []).filter(({ path, deleted }) => {
    const at = namedAt.get(resolve(root, path));
    // A call is recorded a moment after its verdict, by which time it may have run.
    return at && (deleted || (lstatFile(root, path)?.mtimeMs ?? 0) >= at - 1000);
  });
  return [...new Set([...edited, ...named.map(({ path }) => path)])];
}

async function checksRun(project: Project, since: number): Promise<string[]> {
  const [checkRuns, checks] = [new CheckRunStore(project), new Checks(project)];
  const states: string[] = [];
  for (const verb of CHECK_KINDS) {
    if (!(await checkRuns.latest({ verb, since }))) continue;
    const { state } = await checks.status(verb);
    states.push(`${verb} ${state === 'stale' ? 'was last run on other code' : state}`);
  }
  return states;
}

/** Lines that each start with a label. */
export interface SessionSummary {
  all: string[];
  /** Fit for a file that git may commit: no command, and no path that is ignored or outside the project. */
  shareable: string[];
}

async function shareablePaths({ checkout }: Project, paths: string[]): Promise<string[]> {
  const inside = paths.filter((path) => !isAbsolute(path));
  const ignored = await checkout?.worktree.ignores.filterIgnored(inside);
  return inside.filter((path) => !ignored?.has(path));
}

/** Undefined for a session that the log does not know. */
export async function summarizeSession(project: Project, session: string): Promise<SessionSummary | undefined> {
  const all = await latestEvents(project.store, {}, MAX_RECORDS);
  const records = all.filter((record) => record.session === session).reverse();
  const first = records.at(-1);
  if (!first) return undefined;
  const calls = records.filter(({ detail }) => detail?.event === 'PreToolUse');
  const files = await filesChanged(project, calls);
  const checks = (await checksRun(project, Date.parse(first.time))).join(', ');
  const refusals = calls
    .filter(({ decision }) => decision === 'deny')
    .map((record) => {
      const call = record.summary.replaceAll(`${project.root}/`, '');
      return `by ${(record.gates ?? []).join(', ')}: ${call} — ${refusalReason(record) ?? ''}`;
    });
  const work = async (paths: string[]) => [
    ...(paths.length ? [`Files changed: ${await formatTruncatedList(paths, 400)}`] : []),
    ...(checks ? [`Checks: ${checks}`] : []),
  ];
  const refused = await maskAndTruncateAll([...new Set(refusals)].slice(0, MAX_REFUSALS), 200);
  return {
    all: [...(await work(files)), ...refused.map((refusal) => `Refused ${refusal}`)],
    shareable: await work(await shareablePaths(project, files)),
  };
}
