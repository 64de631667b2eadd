import { join } from 'node:path';
import { strutDir } from '../../../src/shared/caller.ts';
import { ROOT } from '../../../tests/support/environment.ts';
import { Session } from '../calls.ts';
import { strut, succeed, warmHome } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { type Case, takeTurns } from '../measure.ts';
import { atScales, type Scale } from '../scaling.ts';
import { counted, type Row } from '../table.ts';

const log = ({ label, session }: Scale): Case => ({
  name: `\`strut log\`, ${label}`,
  run: () => strut(['log'], { home: session.home, cwd: session.dir }),
});

export async function store(lab: Lab): Promise<Row[]> {
  const events = lab.size(1_000_000, 2000);
  const { dir } = lab.project();
  // In a process of its own: a parent that has grown is slower to start the hooks that it times.
  const fill = (home: string) => {
    const args = [join(ROOT, 'bench', 'fill-store.ts'), strutDir({ HOME: home }), dir, String(events)];
    return succeed(process.execPath, ['--import', 'tsx', ...args], { home, cwd: ROOT });
  };
  const filled = new Session(lab, await warmHome(lab, fill), dir);
  const full = { label: `warm, ${counted(events)} events`, session: filled, most: 1.5 };
  const empty = { label: 'warm, empty store', session: new Session(lab, await warmHome(lab)) };
  const against = log(empty);
  return takeTurns(lab, 21, [...atScales([empty, full]), against, { ...log(full), against }]);
}
