import { spawnSync } from 'node:child_process';
import { lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { walkFiles } from '../../src/shared/files.ts';
import { bareEnv } from '../support/environment.ts';
import { scene } from '../support/scene.ts';

const RUNS = Number(process.env.UNDO_RUNS ?? 40);
const FILES = ['a.txt', 'b c.txt', 'd/e.txt', 'd/f/g.bin', 'd/é.txt', 'h/i.txt', 'h/j.local'];
const FOLDERS = ['d', 'd/f', 'h'];

const file = fc.constantFrom(...FILES).map((path) => `'${path}'`);
const folder = fc.constantFrom(...FOLDERS);
const place = fc.oneof(file, folder);
const form = (template, ...parts) =>
  fc.tuple(...parts).map((words) => template.replace(/%(\d)/g, (_, at) => words[at]));

const command = fc.oneof(
  ...['rm %0', 'rm -f %0', 'unlink %0', 'echo new > %0', ': > %0', 'truncate -s 0 %0', 'git rm -qf %0'].map((it) =>
    form(it, file),
  ),
  ...['rm -rf %0', 'rm -r %0/*', 'find %0 -type f -delete', 'find %0 -name "*.txt" | xargs rm -f'].map((it) =>
    form(it, folder),
  ),
  ...['git checkout -- %0', 'git restore %0', 'git restore -SW %0', 'git checkout HEAD~1 -- %0'].map((it) =>
    form(it, place),
  ),
  ...['git clean -fdq %0', 'git clean -fdxq %0', 'git add %0', 'git stash -q -- %0'].map((it) => form(it, place)),
  ...['cp %0 %1', 'mv %0 %1', 'cat %0 > %1'].map((it) => form(it, file, file)),
  form('mv %0 %1', file, folder),
  form(`python3 -c "import shutil; shutil.rmtree('%0')"`, folder),
  fc.constantFrom('git reset -q --hard', 'git checkout -qf HEAD~1', 'git checkout .', 'git clean -fdq', 'rm -f *.txt'),
);

const fileState = fc.record({
  committed: fc.boolean(),
  change: fc.constantFrom('none', 'text', 'text', 'binary', 'program', 'link', 'staged', 'staged, then edited'),
  inSession: fc.boolean(),
});

function change(here, path, kind) {
  const location = join(here.dir, path);
  mkdirSync(dirname(location), { recursive: true });
  rmSync(location, { force: true });
  if (kind === 'link') return symlinkSync(`missing-${path.length}/${path}`, location);
  const bytes = Buffer.from(`${kind} ${path}\r\n${kind === 'binary' ? '\0\xff\xfe' : ''}`, 'latin1');
  writeFileSync(location, bytes, { mode: kind === 'program' ? 0o755 : 0o644 });
  if (kind.startsWith('staged')) here.repo.git('add', '-f', path);
  if (kind.endsWith('edited')) writeFileSync(location, `edited ${path}\n`);
}

function contents({ dir }) {
  const paths = [...walkFiles(dir)].filter((path) => !path.includes('/.git/'));
  const read = (path, stats) =>
    stats.isSymbolicLink() ? `→ ${readlinkSync(path)}` : `${stats.mode} ${readFileSync(path, 'hex')}`;
  return new Map(paths.map((path) => [relative(dir, path), read(path, lstatSync(path))]));
}

test('whatever a call that was not refused loses, `strut undo` brings back byte for byte', {
  timeout: 60_000 + RUNS * 5000,
}, async () => {
  let broughtBack = 0;
  const states = fc.array(fileState, { minLength: FILES.length, maxLength: FILES.length });
  const holds = fc.asyncProperty(states, fc.array(command, { minLength: 1, maxLength: 3 }), async (files, commands) => {
    const here = scene();
    const each = (when) => FILES.filter((_, at) => when(files[at]));
    mkdirSync(here.dir, { recursive: true });
    here.repo
      .git('init', '-qb', 'notes')
      .git('config', 'user.name', 'Ann')
      .git('config', 'user.email', 'ann@example.com');
    here.repo
      .commit({ '.gitignore': '*.local\n', 'a.txt': 'first\n', 'h/i.txt': 'first\n' })
      .git('rm', '-q', 'a.txt', 'h/i.txt');
    here.repo.commit(Object.fromEntries(each((it) => it.committed).map((path) => [path, `committed ${path}\n`])));
    for (const inSession of [false, true]) {
      for (const path of each((it) => it.change !== 'none' && it.inSession === inSession))
        change(here, path, files[FILES.indexOf(path)].change);
      if (!inSession) await here.fire('SessionStart', { source: 'startup' });
    }

    const before = contents(here);
    const line = commands.join('; ');
    if ((await here.call('Bash', { command: line })).decision === 'deny') return;
    const options = { cwd: here.dir, env: bareEnv(here.home) };
    spawnSync('bash', ['-c', line], options);
    const stashed = line.includes('stash')
      ? spawnSync('git', ['-c', 'core.quotePath=false', 'stash', 'list', '-p', '--text'], options).stdout
      : '';
    const after = new Set(contents(here).values());
    const lost = each((it) => it.change !== 'none').filter(
      (path) => !after.has(before.get(path)) && !`${stashed}`.includes(path),
    );
    if (!lost.length) return;

    const { code } = await here.person('undo', 'last');
    if (code) await here.person('undo', 'last', '--force');
    const restored = contents(here);
    for (const path of lost) expect(restored.get(path), path).toBe(before.get(path));
    broughtBack += lost.length;
  });
  const only = (changes) =>
    FILES.map((_, at) => ({ committed: false, change: changes[at] ?? 'none', inSession: false }));
  const examples = [
    [only(['staged', 'text']), ["mv 'b c.txt' a.txt", 'git restore a.txt']],
    [only(['text', 'none', 'text']), ['rm -r d', 'mv a.txt d']],
  ];
  await fc.assert(holds, { seed: Number(process.env.UNDO_SEED ?? 1), numRuns: RUNS, examples });
  expect(broughtBack).toBeGreaterThan(RUNS / 4);
});
