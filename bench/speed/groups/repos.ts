import type { Repo } from '../../../tests/support/repo.ts';
import { repo, TEST } from '../../../tests/support/worlds.ts';
import { Session } from '../calls.ts';
import type { BenchContext } from '../context.ts';
import { execOrThrow, warmHome } from '../homes.ts';
import { measureInTurns } from '../measure.ts';
import { atScales } from '../scaling.ts';
import { formatCount, type Row } from '../table.ts';

const data = (text: string): string => `data ${text.length}\n${text}\n`;

/** On a work branch that has a spec and no test yet. One file in ten is an older test. */
async function projectOf(bench: BenchContext, files: number): Promise<Repo> {
  const project = bench.project(repo);
  const added = Array.from({ length: files - project.ask('ls-files').split('\n').length }, (_, n) => {
    const path = n % 10 ? `src/part${n}.js` : `tests/part${n}.test.js`;
    return `M 100644 inline packages/p${Math.floor(n / 100)}/${path}\n${data(`export const part = ${n};\n`)}`;
  });
  const commit = `commit refs/heads/main\ncommitter Test <test@example.com> now\n${data('Grow')}from refs/heads/main^0\n`;
  const launch = { home: bench.dir(), cwd: project.dir, input: commit + added.join('') };
  await execOrThrow('git', ['fast-import', '--quiet', '--date-format=now'], launch);
  return project.git('reset', '-q', '--hard').push().branch('001-cart').push();
}

const STATES: Record<string, (project: Repo) => Repo> = {
  'test uncommitted': (project) => project.put({ 'tests/T001-cart.test.js': TEST }),
  'test committed': (project) => project.commit(),
};

export async function repos(bench: BenchContext): Promise<Row[]> {
  const home = await warmHome(bench);
  const scales = [];
  for (const files of bench.size([100, 10_000, 100_000], [100, 300])) {
    const project = await projectOf(bench, files);
    scales.push({ files, project, session: new Session(bench, home, project.dir) });
  }
  const rows: Row[] = [];
  for (const [state, enter] of Object.entries(STATES)) {
    for (const { project } of scales) enter(project);
    const labelled = scales.map(({ files, session }) => ({
      label: `warm, ${formatCount(files)} files, ${state}`,
      session,
      maxRatio: files === 100_000 ? 1.5 : undefined,
    }));
    rows.push(...(await measureInTurns(bench, 21, atScales(labelled))));
  }
  return rows;
}
