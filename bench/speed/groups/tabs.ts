import { Session, taskList, USUAL_CALLS } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { coldHome, emptyNodeHome, warmHome } from '../homes.ts';
import { type Case, measureInTurns } from '../measure.ts';
import type { Row } from '../table.ts';

/** The time until the last tab has its answer. */
export async function tabs(bench: BenchContext): Promise<Row[]> {
  const count = bench.size(16, 2);
  const open = async (home: string) => {
    const { dir } = bench.project().commit({ 'TODO.md': taskList(count) });
    const sessions = Array.from({ length: count }, () => new Session(bench, home, dir));
    for (const session of sessions) await session.fire({ event: 'SessionStart', fields: { source: 'startup' } });
    return sessions;
  };
  const empty = await open(emptyNodeHome(bench));
  const warm = await open(await warmHome(bench));
  const cold = await open(await coldHome(bench));
  const cases = Object.entries(USUAL_CALLS).flatMap(([call, fire]) => {
    const atOnce = (label: string, sessions: Session[]): Case => ({
      name: `${count} tabs at once, ${call}, ${label}`,
      run: (round) => Promise.all(sessions.map((session, tab) => fire(session, round * count + tab))),
    });
    const reference = atOnce('empty Node hook', empty);
    return [reference, { ...atOnce('warm', warm), reference }, { ...atOnce('cold', cold), reference }];
  });
  return measureInTurns(bench, 5, cases);
}
