import { join } from 'node:path';
import { strutDir } from '../../../src/shared/caller.ts';
import { ROOT } from '../../../tests/support/environment.ts';
import { Session } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { execOrThrow, strut, warmHome } from '../homes.ts';
import { type Case, measureInTurns } from '../measure.ts';
import { atScales, type Scale } from '../scaling.ts';
import { formatCount, type Row } from '../table.ts';

const log = ({ label, session }: Scale): Case => ({
  name: `\`strut log\`, ${label}`,
  run: () => strut(['log'], { home: session.home, cwd: session.dir }),
});

export async function store(bench: BenchContext): Promise<Row[]> {
  const events = bench.size(1_000_000, 2000);
  const { dir } = bench.project();
  // In a process of its own: if this one's heap grew, it would be slower to spawn the hooks that it times.
  const fill = (home: string) => {
    const args = [join(ROOT, 'bench', 'fill-store.ts'), strutDir({ HOME: home }), dir, String(events)];
    return execOrThrow(process.execPath, ['--import', 'tsx', ...args], { home, cwd: ROOT });
  };
  const filled = new Session(bench, await warmHome(bench, fill), dir);
  const full = { label: `warm, ${formatCount(events)} events`, session: filled, maxRatio: 1.5 };
  const empty = { label: 'warm, empty store', session: new Session(bench, await warmHome(bench)) };
  const reference = log(empty);
  return measureInTurns(bench, 21, [...atScales([empty, full]), reference, { ...log(full), reference }]);
}
