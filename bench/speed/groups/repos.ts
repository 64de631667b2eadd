import type { Repo } from '../../../tests/support/repo.ts';
import { repo, TEST } from '../../../tests/support/worlds.ts';
import { Session } from '../calls.ts';
import { succeed, warmHome } from '../homes.ts';
import type { Lab } from '../lab.ts';
import { takeTurns } from '../measure.ts';
import { atScales } from '../scaling.ts';
import { counted, type Row } from '../table.ts';

const data = (text: string): string => `data ${text.length}\n${text}\n`;

/** On a work branch that has a spec and no test yet. One file in ten is an older test. */
async function projectOf(lab: Lab, files: number): Promise<Repo> {
  const project = lab.project(repo);
  const added = Array.from({ length: files - project.ask('ls-files').split('\n').length }, (_, n) => {
    const path = n % 10 ? `src/part${n}.js` : `tests/part${n}.test.js`;
    return `M 100644 inline packages/p${Math.floor(n / 100)}/${path}\n${data(`export const part = ${n};\n`)}`;
  });
  const commit = `commit refs/heads/main\ncommitter Test <test@example.com> now\n${data('Grow')}from refs/heads/main^0\n`;
  const launch = { home: lab.dir(), cwd: project.dir, input: commit + added.join('') };
  await succeed('git', ['fast-import', '--quiet', '--date-format=now'], launch);
  return project.git('reset', '-q', '--hard').push().branch('001-cart').push();
}

const STATES: Record<string, (project: Repo) => Repo> = {
  'test uncommitted': (project) => project.put({ 'tests/T001-cart.test.js': TEST }),
  'test committed': (project) => project.commit(),
};

export async function repos(lab: Lab): Promise<Row[]> {
  const home = await warmHome(lab);
  const scales = [];
  for (const files of lab.size([100, 10_000, 100_000], [100, 300])) {
    const project = await projectOf(lab, files);
    scales.push({ files, project, session: new Session(lab, home, project.dir) });
  }
  const rows: Row[] = [];
  for (const [state, enter] of Object.entries(STATES)) {
    for (const { project } of scales) enter(project);
    const labelled = scales.map(({ files, session }) => ({
      label: `warm, ${counted(files)} files, ${state}`,
      session,
      most: files === 100_000 ? 1.5 : undefined,
    }));
    rows.push(...(await takeTurns(lab, 21, atScales(labelled))));
  }
  return rows;
}
