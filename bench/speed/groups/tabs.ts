import { Session, taskList, USUAL_CALLS } from '../calls.ts';
import { coldHome, emptyNodeHome, warmHome } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { type Case, takeTurns } from '../measure.ts';
import type { Row } from '../table.ts';

/** The time until the last tab has its answer. */
export async function tabs(lab: Lab): Promise<Row[]> {
  const count = lab.size(16, 2);
  const open = async (home: string) => {
    const { dir } = lab.project().commit({ 'TODO.md': taskList(count) });
    const sessions = Array.from({ length: count }, () => new Session(lab, home, dir));
    for (const session of sessions) await session.fire({ event: 'SessionStart', fields: { source: 'startup' } });
    return sessions;
  };
  const empty = await open(emptyNodeHome(lab));
  const warm = await open(await warmHome(lab));
  const cold = await open(await coldHome(lab));
  const cases = Object.entries(USUAL_CALLS).flatMap(([call, fire]) => {
    const atOnce = (label: string, sessions: Session[]): Case => ({
      name: `${count} tabs at once, ${call}, ${label}`,
      run: (round) => Promise.all(sessions.map((session, tab) => fire(session, round * count + tab))),
    });
    const against = atOnce('empty Node hook', empty);
    return [against, { ...atOnce('warm', warm), against }, { ...atOnce('cold', cold), against }];
  });
  return takeTurns(lab, 5, cases);
}
