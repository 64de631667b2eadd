import { strutDir } from '../../../src/shared/caller.ts';
import { bareEnv } from '../../../tests/support/environment.ts';
import { readAnswer } from '../../../tests/support/hook-answer.ts';
import { askResident } from '../ask-resident.ts';
import { assertVerdict, bash, type Call, read, readOnly, refused, Session, sourceWrite, write } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { execOrThrow, residentPid, warmHome } from '../homes.ts';
import { formatCount, type Row } from '../table.ts';

const TABS = 4;
const MAX_MB = 150;
/** Garbage collection alone moves RSS by about this much, so only more counts as growth. */
const MAX_GROWTH = 1.1;

/** Paths, commands and contents are new each time, so that a cache with no bound shows. */
const MIX: ((dir: string, n: number) => Call)[] = [
  (dir, n) => read(dir, `src/part${n}.js`),
  (_, n) => readOnly(n),
  sourceWrite,
  (_, n) => bash(`grep -rn total${n} src | sort`),
  (dir, n) => write(dir, `docs/page${n}.md`, `# Page ${n}\n`),
  (dir, n) => read(dir, `docs/page${n}.md`),
  refused,
];

async function ask(session: Session, call: Call): Promise<void> {
  const env = { ...bareEnv(session.home), ...session.env };
  const reply = await askResident(strutDir(env), JSON.stringify(session.payload(call)), { cwd: session.dir, env });
  assertVerdict(call, readAnswer(reply));
}

export async function memory(bench: BenchContext): Promise<Row[]> {
  const home = await warmHome(bench);
  const pid = String(residentPid(home));
  const sessions = Array.from({ length: TABS }, () => new Session(bench, home));
  const rows: Row[] = [];
  let made = 0;
  for (const calls of bench.size([10_000, 50_000, 100_000], [20, 40, 60])) {
    const work = async (session: Session) => {
      while (made < calls) {
        bench.signal.throwIfAborted();
        const n = made++;
        await ask(session, MIX[n % MIX.length]?.(session.dir, n) as Call);
      }
    };
    await Promise.all(sessions.map(work));
    const kilobytes = Number(await execOrThrow('ps', ['-o', 'rss=', '-p', pid], { home }));
    const name = `resident's RSS after ${formatCount(calls)} calls`;
    rows.push({ name, value: kilobytes / 1024, unit: 'MB', reference: rows.at(-1) });
  }
  return rows.map((row) => (row === rows.at(-1) ? { ...row, maxValue: MAX_MB, maxRatio: MAX_GROWTH } : row));
}
