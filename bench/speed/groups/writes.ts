import { Session, sourceText, write } from '../calls.ts';
import { coldHome, emptyNodeHome, warmHome } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { type Case, takeTurns } from '../measure.ts';
import type { Row } from '../table.ts';

const SIZES = [
  { size: '1 KB', bytes: 1 << 10 },
  { size: '100 KB', bytes: 100 << 10 },
  { size: '1 MB', bytes: 1 << 20, most: 2 },
  { size: '5 MB', bytes: 5 << 20 },
];

export async function writes(lab: Lab): Promise<Row[]> {
  const empty = new Session(lab, emptyNodeHome(lab));
  const warm = new Session(lab, await warmHome(lab));
  const cold = new Session(lab, await coldHome(lab));
  const cases = lab.size(SIZES, SIZES.slice(0, 2)).flatMap(({ size, bytes, most }) => {
    const body = sourceText(0, bytes);
    const writing = (label: string, session: Session): Case => ({
      name: `${size} write, ${label}`,
      run: (round) => session.fire(write(session.dir, 'src/prices.js', `// Edition ${round}\n${body}`)),
    });
    const against = writing('empty Node hook', empty);
    return [against, { ...writing('warm', warm), against, most }, { ...writing('cold', cold), against }];
  });
  return takeTurns(lab, 9, cases);
}
