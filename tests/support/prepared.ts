// A repository that many tests start from is built once in a run, and copied for each of them.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { shortHash } from '../../src/shared/hash.ts';
import { Repo } from './repo.ts';

/** Names the run's folder for originals. The benchmarks have none, and build each repository. */
export const PREPARED_REPOS = 'PREPARED_REPOS';

/** Several times quicker than `cpSync`, which checks each path again and again. */
function copyTree(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) copyTree(source, copy);
    else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), copy);
    else if (!entry.name.endsWith('.sample')) copyFileSync(source, copy);
  }
}

/** Gives `dir` what `build` makes, and `dir`.git its remote. The same `key` must mean the same repository. */
export function prepared(key: unknown, dir: string, build: (dir: string) => Repo): Repo {
  const originals = process.env[PREPARED_REPOS];
  if (!originals) return build(dir);
  const original = join(originals, shortHash(JSON.stringify(key)));
  if (!existsSync(original)) {
    const draft = mkdtempSync(`${original}-`);
    const built = build(join(draft, 'shop'));
    // One pack is much quicker to copy than many loose objects.
    for (const repo of [built, ...(existsSync(`${built.dir}.git`) ? [new Repo(`${built.dir}.git`)] : [])])
      repo.git('repack', '-adq', '--no-write-bitmap-index');
    try {
      renameSync(draft, original);
    } catch {} // Another worker was first.
  }
  copyTree(join(original, 'shop'), dir);
  const config = join(dir, '.git', 'config');
  if (existsSync(join(original, 'shop.git'))) {
    copyTree(join(original, 'shop.git'), `${dir}.git`);
    const url = `url = ${JSON.stringify(`${dir}.git`)}`;
    writeFileSync(
      config,
      readFileSync(config, 'utf8').replace(/url = .*/, () => url),
    );
  }
  // The index still has the times of the original's files.
  return new Repo(dir).git('update-index', '-q', '--unmerged', '--refresh');
}
