// A repository that many tests start from is built once in a run, and copied for each of them.
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../../src/shared/hash.ts';
import { Repo } from './repo.ts';

/** Names the run's folder for originals. The benchmarks have none, and build each repository. */
export const PREPARED_REPOS = 'PREPARED_REPOS';

/** Gives `dir` what `build` makes, and `dir`.git its remote. The same `key` must mean the same repository. */
export function prepared(key: unknown, dir: string, build: (dir: string) => Repo): Repo {
  const originals = process.env[PREPARED_REPOS];
  if (!originals) return build(dir);
  const original = join(originals, shortHash(JSON.stringify(key)));
  if (!existsSync(original)) {
    const draft = mkdtempSync(`${original}-`);
    build(join(draft, 'shop'));
    try {
      renameSync(draft, original);
    } catch {} // Another worker was first.
  }
  const options = { recursive: true, verbatimSymlinks: true, filter: (path: string) => !path.endsWith('.sample') };
  cpSync(join(original, 'shop'), dir, options);
  const config = join(dir, '.git', 'config');
  if (existsSync(join(original, 'shop.git'))) {
    cpSync(join(original, 'shop.git'), `${dir}.git`, options);
    const url = `url = ${JSON.stringify(`${dir}.git`)}`;
    writeFileSync(
      config,
      readFileSync(config, 'utf8').replace(/url = .*/, () => url),
    );
  }
  // The index still has the times of the original's files.
  return new Repo(dir).git('update-index', '-q', '--unmerged', '--refresh');
}
