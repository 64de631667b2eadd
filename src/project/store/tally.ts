// Sums up hook calls by project, session and decision. The sums of a rotated log file are cached.

import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ignoreError } from '../../shared/errors.ts';
import { statOf } from '../../shared/files.ts';
import { tryReadJson } from '../../shared/json.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { type AuditRecord, parseRecord } from './audit-record.ts';
import { linePrefilter, matchesFilter, type NormalizedFilter } from './event-filter.ts';
import { type GateCallResult, gateCallResults } from './gate-results.ts';
import { linesFromEnd } from './log-files.ts';

const FORMAT = 1;

export const TALLIES_FOLDER = 'tallies';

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

/** The milliseconds that each gate took over a hook call. */
const timingsOf = ({ detail }: AuditRecord): [gate: string, ms: number][] =>
  Object.entries(detail?.ms ?? {}).filter(([, ms]) => typeof ms === 'number');

const NO_TIME: Timing = { calls: 0, totalMs: 0, maxMs: 0 };
const NO_RESULTS = { refused: 0, asked: 0, warned: 0, waived: 0 };

export const emptyGateStats = (gate: string): GateStats => ({ gate, ...NO_RESULTS, ...NO_TIME });

function addCall(timing: Timing, ms: number): void {
  timing.calls++;
  timing.totalMs += ms;
  if (ms > timing.maxMs) timing.maxMs = ms;
}

type OpenTally = Omit<Tally, 'gates'> & { rows: Map<string, GateStats> };

function count(tally: OpenTally, record: AuditRecord): void {
  const row = (gate: string) => tally.rows.get(gate) ?? getOrCompute(tally.rows, gate, () => emptyGateStats(gate));
  if (record.time < tally.from) tally.from = record.time;
  if (record.time > tally.to) tally.to = record.time;
  for (const [gate, outcome] of gateCallResults(record)) row(gate)[outcome]++;
  let total = 0;
  for (const [gate, ms] of timingsOf(record)) {
    addCall(row(gate), ms);
    total += ms;
  }
  addCall(tally, total);
}

/** Tallies a whole log file. Hashes are not checked, as that would take most of the time; `verifyChain` does that. */
export function tallyFile(path: string, filter: NormalizedFilter = {}): Tally[] {
  const wanted = { ...filter, kind: 'hook' };
  const mayMatch = linePrefilter(wanted);
  const tallies = new Map<string, OpenTally>();
  for (const line of linesFromEnd(path)) {
    const record = mayMatch(line) && parseRecord(line);
    if (!record || !matchesFilter(record, wanted)) continue;
    const { project, session, decision = 'pass', time } = record;
    const open = () => ({ project, session, decision, from: time, to: time, ...NO_TIME, rows: new Map() });
    count(getOrCompute(tallies, `${decision}\n${session}\n${project}`, open), record);
  }
  return [...tallies.values()].map(({ rows, ...sums }) => ({ ...sums, gates: [...rows.values()] }));
}

/** Tallies a rotated file, which no longer grows. It is read again only if it has changed. */
export function cachedTallies(path: string): Tally[] {
  const cachePath = join(dirname(path), TALLIES_FOLDER, basename(path));
  const { size, mtimeMs } = statOf(path) ?? {};
  const stamp = `${FORMAT} ${size} ${mtimeMs}`;
  const cached = tryReadJson(cachePath);
  if (cached?.stamp === stamp) return cached.tallies;
  const tallies = tallyFile(path);
  // If this fails, the next reader counts the file again.
  ignoreError(() => {
    mkdirSync(dirname(cachePath), { recursive: true });
    writeFileSync(cachePath, JSON.stringify({ stamp, tallies }), { mode: 0o600 });
  });
  return tallies;
}
