import { errorMessage } from '../../src/shared/errors.ts';
import type { BenchContext } from './context.ts';
import type { Row } from './table.ts';

export interface Case {
  name: string;
  /** The case that this one is compared with. */
  reference?: Case;
  maxRatio?: number;
  /** Not timed. */
  before?(round: number): unknown;
  /** Throws unless it got the expected answer. */
  run(round: number): Promise<unknown>;
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Runs every case once a round, in order, so that load hits a case and its reference alike. Round 0 only warms up. */
export async function measureInTurns(bench: BenchContext, rounds: number, cases: Case[]): Promise<Row[]> {
  const samples = new Map(cases.map((it) => [it, [] as number[]]));
  for (let round = 0; round <= bench.size(rounds, 1); round++) {
    for (const [it, times] of samples) {
      bench.signal.throwIfAborted();
      const ms = await timed(it, round);
      if (round > 0) times.push(ms);
    }
  }
  const resultOf = (it: Case) => ({ name: it.name, value: median(samples.get(it) ?? []) });
  return cases.map((it) => ({
    ...resultOf(it),
    reference: it.reference && resultOf(it.reference),
    maxRatio: it.maxRatio,
  }));
}

async function timed(it: Case, round: number): Promise<number> {
  try {
    await it.before?.(round);
    const start = performance.now();
    await it.run(round);
    return performance.now() - start;
  } catch (error) {
    throw new Error(`${it.name}: ${errorMessage(error)}`);
  }
}
