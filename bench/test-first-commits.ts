// Counts the real commits that test-first refuses, by running `strut ci` on each as if it were a branch of its own.
// Usage: npm run build && npx tsx bench/test-first-commits.ts CLONE…   (each clone's files are checked out in turn)
import { basename } from 'node:path';
import { runProcess } from '../src/shared/processes.ts';
import { withTempFolder } from '../src/shared/temp-folder.ts';
import { bareEnv } from '../tests/support/environment.ts';
import { bundle } from '../tests/support/programs.ts';
import { Repo } from '../tests/support/repo.ts';

const COMMITS = 60;

async function refusalOf(clone: Repo, commit: string, home: string): Promise<string | undefined> {
  clone.git('checkout', '-q', '--detach', commit);
  const args = [bundle('strut'), 'ci', '--base', `${commit}^`, '--branch', 'work', '--json'];
  const { stdout } = await runProcess(process.execPath, args, { cwd: clone.dir, env: bareEnv(home), seconds: 120 });
  const { findings }: { findings: { gate: string; path?: string }[] } = JSON.parse(stdout.toString());
  const finding = findings.find(({ gate }) => gate === 'test-first');
  return finding && `${clone.ask('log', '-1', '--format=%h %s', commit)} (${finding.path})`;
}

await withTempFolder(async (home) => {
  for (const clone of process.argv.slice(2).map((dir) => new Repo(dir))) {
    const start = clone.ask('branch', '--show-current');
    // Along first parents, a merged pull request is one change, as its branch was.
    const commits = clone.ask('rev-list', '--first-parent', '--min-parents=1', `-${COMMITS}`, 'HEAD').split('\n');
    const refusals: string[] = [];
    for (const commit of commits) refusals.push((await refusalOf(clone, commit, home)) ?? '');
    clone.git('checkout', '-q', start);
    const refused = refusals.filter(Boolean);
    console.log([`${basename(clone.dir)}: ${refused.length} of ${commits.length} refused`, ...refused].join('\n  '));
  }
});
