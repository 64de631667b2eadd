import { strutDir } from '../../../src/shared/caller.ts';
import { bareEnv } from '../../../tests/support/environment.ts';
import { readAnswer } from '../../../tests/support/hook-answer.ts';
import { askResident } from '../ask-resident.ts';
import { assertVerdict, bash, type Call, read, readOnly, refused, Session, sourceWrite, write } from '../calls.ts';
import { residentPid, succeed, warmHome } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { counted, type Row } from '../table.ts';

const TABS = 4;
const MOST_MB = 150;
/** Garbage collection alone moves RSS by about this much, so only more counts as growth. */
const MOST_GROWTH = 1.1;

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

export async function memory(lab: Lab): Promise<Row[]> {
  const home = await warmHome(lab);
  const pid = String(await residentPid(home));
  const sessions = Array.from({ length: TABS }, () => new Session(lab, home));
  const rows: Row[] = [];
  let made = 0;
  for (const calls of lab.size([10_000, 50_000, 100_000], [20, 40, 60])) {
    const work = async (session: Session) => {
      while (made < calls) {
        lab.signal.throwIfAborted();
        const n = made++;
        await ask(session, MIX[n % MIX.length]?.(session.dir, n) as Call);
      }
    };
    await Promise.all(sessions.map(work));
    const kilobytes = Number(await succeed('ps', ['-o', 'rss=', '-p', pid], { home }));
    const name = `resident's RSS after ${counted(calls)} calls`;
    rows.push({ name, value: kilobytes / 1024, unit: 'MB', against: rows.at(-1) });
  }
  return rows.map((row) => (row === rows.at(-1) ? { ...row, under: MOST_MB, most: MOST_GROWTH } : row));
}
