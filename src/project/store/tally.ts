// Sums up hook calls by project, session and decision. The sums of a closed log file are kept.
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { statOf } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { type AuditRecord, parseRecord } from './audit-record.ts';
import { linePrefilter, matchesFilter, type NormalizedFilter } from './event-filter.ts';
import { linesFromEnd } from './log-files.ts';

const FORMAT = 1;

export const TALLIES_FOLDER = 'tallies';

/** What a gate did to a call that it found fault with. */
export type GateCallResult = 'refused' | 'asked' | 'warned' | 'waived';

export interface Timing {
  calls: number;
  totalMs: number;
  maxMs: number;
}

export type GateStats = { gate: string } & Record<GateCallResult, number> & Timing;

export interface Tally extends Timing, Pick<AuditRecord, 'project' | 'session'> {
  decision: string;
  /** The times of the first call and the last. */
  from: string;
  to: string;
  gates: GateStats[];
}

const OUTCOMES: Record<string, GateCallResult> = { deny: 'refused', ask: 'asked', warn: 'warned', waived: 'waived' };

const textsIn = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : []);

/** A call that one gate refuses may have only a warning, or a waived finding, from another. */
export function gateCallResults({ kind, decision = '', gates, detail }: AuditRecord): [gate: string, GateCallResult][] {
  const outcome = OUTCOMES[decision];
  if (kind !== 'hook' || !outcome) return [];
  return textsIn(gates).map((gate) => {
    if (textsIn(detail?.waived).some((reason) => reason.startsWith(`[${gate}]`))) return [gate, 'waived'];
    return [gate, textsIn(detail?.warned).includes(gate) ? 'warned' : outcome];
  });
}

/** Why a call was stopped, which is never another gate's warning. */
export function refusalReason({ detail }: AuditRecord): string | undefined {
  const isWarning = (reason: string) => textsIn(detail?.warned).some((gate) => reason.startsWith(`[${gate}]`));
  return textsIn(detail?.reasons).find((reason) => !isWarning(reason));
}

/** The milliseconds that each gate took over a hook call. */
const timingsOf = ({ detail }: AuditRecord): [gate: string, ms: number][] =>
  Object.entries(detail?.ms ?? {}).filter(([, ms]) => typeof ms === 'number');

export const emptyGateStats = (gate: string): GateStats => ({
  gate,
  ...{ refused: 0, asked: 0, warned: 0, waived: 0, calls: 0, totalMs: 0, maxMs: 0 },
});

function time(timing: Timing, ms: number): void {
  timing.calls++;
  timing.totalMs += ms;
  if (ms > timing.maxMs) timing.maxMs = ms;
}

type Open = Omit<Tally, 'gates'> & { rows: Map<string, GateStats> };

function count(tally: Open, record: AuditRecord): void {
  const row = (gate: string) => tally.rows.get(gate) ?? getOrCompute(tally.rows, gate, () => emptyGateStats(gate));
  if (record.time < tally.from) tally.from = record.time;
  if (record.time > tally.to) tally.to = record.time;
  for (const [gate, outcome] of gateCallResults(record)) row(gate)[outcome]++;
  let total = 0;
  for (const [gate, ms] of timingsOf(record)) {
    time(row(gate), ms);
    total += ms;
  }
  time(tally, total);
}

/** Reads a whole log file. Hashes are for `verifyChain` to check, and would take most of the time. */
export function tallyFile(path: string, filter: NormalizedFilter = {}): Tally[] {
  const wanted = { ...filter, kind: 'hook' };
  const mayMatch = linePrefilter(wanted);
  const tallies = new Map<string, Open>();
  for (const line of linesFromEnd(path)) {
    const record = mayMatch(line) && parseRecord(line);
    if (!record || !matchesFilter(record, wanted)) continue;
    const { project, session, decision = 'pass', time } = record;
    const open = () => ({
      project,
      session,
      decision,
      from: time,
      to: time,
      calls: 0,
      totalMs: 0,
      maxMs: 0,
      rows: new Map(),
    });
    count(getOrCompute(tallies, `${decision}\n${session}\n${project}`, open), record);
  }
  return [...tallies.values()].map(({ rows, ...sums }) => ({ ...sums, gates: [...rows.values()] }));
}

/** For a file that no longer grows. It is read again only if it has changed. */
export function cachedTallies(path: string): Tally[] {
  const keptFile = join(dirname(path), TALLIES_FOLDER, basename(path));
  const { size, mtimeMs } = statOf(path) ?? {};
  const stamp = `${FORMAT} ${size} ${mtimeMs}`;
  const kept = tryReadJson(keptFile);
  if (kept?.stamp === stamp) return kept.tallies;
  const tallies = tallyFile(path);
  try {
    mkdirSync(dirname(keptFile), { recursive: true });
    writeFileSync(keptFile, JSON.stringify({ stamp, tallies }), { mode: 0o600 });
  } catch {
    // Then the next reader counts it too.
  }
  return tallies;
}
