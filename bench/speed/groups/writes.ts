import { Session, sourceText, write } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { coldHome, emptyNodeHome, warmHome } from '../homes.ts';
import { type Case, measureInTurns } from '../measure.ts';
import type { Row } from '../table.ts';

const SIZES = [
  { size: '1 KB', bytes: 1 << 10 },
  { size: '100 KB', bytes: 100 << 10 },
  { size: '1 MB', bytes: 1 << 20, maxRatio: 2 },
  { size: '5 MB', bytes: 5 << 20 },
];

export async function writes(bench: BenchContext): Promise<Row[]> {
  const empty = new Session(bench, emptyNodeHome(bench));
  const warm = new Session(bench, await warmHome(bench));
  const cold = new Session(bench, await coldHome(bench));
  const cases = bench.size(SIZES, SIZES.slice(0, 2)).flatMap(({ size, bytes, maxRatio }) => {
    const body = sourceText(0, bytes);
    const writing = (label: string, session: Session): Case => ({
      name: `${size} write, ${label}`,
      run: (round) => session.fire(write(session.dir, 'src/prices.js', `// Edition ${round}\n${body}`)),
    });
    const reference = writing('empty Node hook', empty);
    return [reference, { ...writing('warm', warm), reference, maxRatio }, { ...writing('cold', cold), reference }];
  });
  return measureInTurns(bench, 9, cases);
}
