// Generated commands run in real bash. Every path is relative and none holds `..`, so they stay in their temp folder.
import { spawnSync } from 'node:child_process';
import { lstatSync, readFileSync, readlinkSync, realpathSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFileEffect } from '../../src/effects/effect.ts';
import { shellEffects } from '../../src/effects/shell-effects.ts';
import { isWithin, walkFiles } from '../../src/shared/files.ts';
import { bareEnv } from '../support/environment.ts';
import { put, scratchDir } from '../support/scratch.ts';

const RUNS = Number(process.env.BASH_RUNS ?? 80);
const NAMES = ['a.js', 'b.txt', 'c d.js', '.e.js', 'lib/f.js', 'lib/deep/g.txt'];
const FILES = Object.fromEntries(
  ['', 'sub/'].flatMap((dir) => NAMES.map((name) => [dir + name, `one\n${dir + name}\n`])),
);

const any = fc.constantFrom;
/** A tagged template whose placeholders are generators. */
const template = (strings, ...holes) => fc.tuple(...holes).map((values) => String.raw(strings, ...values));

const old = any('a.js', './b.txt', '"c d.js"', 'c\\ d.js', '.e.js', 'lib/f.js', 'lib//deep/g.txt', '$v', '"${w[1]}"');
const fresh = any(
  'n.js',
  "'m n.txt'",
  'lib/o.js',
  '"${v%.js}.ts"',
  '${unset:-p.js}',
  '"$(pwd)/q.js"',
  'r$((1+2)).js',
  '"$(dirname lib/f.js)/s.js"',
  '${v/a/z}',
);
const file = fc.oneof(old, fresh);
const many = fc.oneof(
  old,
  any('*.js', 'lib/*.js', '{a.js,b.txt}', '[ab].*', '?.{js,txt}', '*/*.js', '"${w[@]}"', '$(ls *.txt)'),
);
const folder = any('lib', 'lib/', 'lib/deep', './lib/deep/');
const printer = fc.oneof(
  any('echo hi', 'echo -n "$v"', "printf '%s-%s\\n' a b c", "echo -e 'a\\tb'", 'cat <<< "$v"', 'seq 3', 'date', ':'),
  template`${any('cat', 'head -1', 'tail -n +2', 'grep one', 'cat <')} ${any('keep.txt', '<(echo one)')}`,
);
const finder = template`find ${any('.', 'lib', './lib/')} ${any("-name '*.js'", '-type f -name "[a-f]*"', "-maxdepth 1 -iname '*.TXT'", "-type f ! -path '*/deep/*'", "\\( -name f.js -o -name '*.txt' \\)")} ! -name keep.txt`;

const simple = fc.oneof(
  template`${printer} ${any('>', '>>', '>|', '&>', '2>', '1>')} ${file}`,
  template`${printer} | tee ${any('', '-a')} ${file} >/dev/null`,
  template`cat > ${file} <<${any('END', "'END'", '-END')}\n\tx $v \\$ $(echo y)\nEND`.map((text) =>
    text.replaceAll('\\n', '\n').replace('\\t', '\t'),
  ),
  template`${any('cp', 'cp -f', 'mv', 'mv --', 'install -m 644')} ${old} ${fc.oneof(file, folder)}`,
  template`${any('cp', 'mv')} ${any('*.js', '{a.js,b.txt}')} ${folder}`,
  template`${any('cp -r', 'mv', 'cp -a')} ${folder} ${any('new', 'sub')}`,
  template`${any('rm -f', 'sed -i s/one/two/', "sed -i.bak -e 's/e/x/'", 'truncate -s 0', 'touch', 'gzip -f')} ${many}`,
  template`rm -rf ${fc.oneof(folder, any('lib/*'))}`,
  template`touch ${fresh}`,
  template`mkdir -p new/er && cp ${old} new/er`,
  template`ln -sf ${any('a.js', 'b.txt')} link.js; echo via >> link.js`,
  template`ln -sfn lib linked; ${any('touch linked/t.js', 'rm -f linked/*.js', 'rm linked')}`,
  template`dd if=keep.txt of=${file} status=none`,
  template`sort -r -o ${file} keep.txt`,
  template`${finder} ${any('-delete', '-exec rm {} +', '-exec cp {} {}.bak \\;', '-print0 | xargs -0 -r sed -i s/o/0/', '| while read -r f; do echo x >> "$f"; done', `-exec sh -c 'mv "$0" "$0.old"' {} \\;`)}`,
  template`grep -rl ${any('one', 'deep', "'f\\.js'")} lib | xargs ${any('rm', '-I{} mv {} {}2', '-n1 sed -i s/n/m/')}`,
  template`for f in ${many}; do ${any('mv "$f" "${f%.*}.moved"', '[[ $f == *.js ]] || continue; rm "$f"', 'case "$f" in *.txt) : > "$f";; *) cp "$f" "$f.copy";; esac')}; done`,
  template`v=${any('b.txt', 'lib/f.js')}`,
);

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const WRAPPINGS = [
  (text) => text,
  (text) => `( cd sub\n${text}\n)`,
  (text) => `pushd sub >/dev/null\n${text}\npopd >/dev/null`,
  (text) => `work() {\n${text}\n}; work`,
  (text) => `if [ -d sub ]; then\n${text}\nfi`,
  (text) => `eval ${quoted(text)}`,
  (text) => `env -C sub timeout 20 bash -ec ${quoted(`w=(a.js b.txt)\n${text}`)}`,
  (text) => `out=$(set -e\n${text}\n)`,
  (text) => `cat > run.sh <<'SCRIPT'\n${text}\nSCRIPT\n. ./run.sh`,
];
const tested = fc.oneof(file, folder, any('new', 'new/er', 'link.js', 'linked/f.js', 'sub', 'keep.txt', 'none'));
const operator = any('-f', '-e', '-d', '-s', '-L', '! -f', '! -e');
const condition = fc.oneof(
  template`[ ${operator} ${tested} ]`,
  template`${any('test', '! test')} ${operator} ${tested}`,
  template`[[ ${operator} ${tested} ${any('&&', '||')} ${operator} ${tested} ]]`,
  template`[ ${operator} ${tested} ${any('-a', '-o')} ${operator} ${tested} ]`,
  template`ls ${tested} >/dev/null 2>&1`,
  // strut cannot tell how this one ends.
  template`grep -q ${any('one', 'none')} keep.txt`,
);
const branch = fc.oneof(
  { arbitrary: template`echo x >> ${any('yes.log', 'no.log', 'n.js')}`, weight: 3 },
  any('v=none', 'mkdir -p new', 'rm -f b.txt', 'exit', 'echo ok'),
);
const conditional = fc.oneof(
  template`${condition} ${any('&&', '||')} ${branch}`,
  template`${condition} && ${branch} || ${branch}`,
  template`if ${condition}; then ${branch}; elif ${condition}; then ${branch}; else ${branch}; fi`,
  template`( cd ${any('sub', 'lib')} && ${condition} || ${branch} )`,
  template`for v in a.js n.js; do ${condition} && continue; ${branch}; done`,
);

const step = fc.tuple(simple, any(...WRAPPINGS)).map(([text, wrap]) => wrap(text));
const script = fc
  .array(step, { minLength: 1, maxLength: 4 })
  .map((steps) => ['set -e; export v=a.js; w=(a.js "c d.js")', ...steps].join('\n'));

const snapshot = (dir) =>
  new Map(
    [...walkFiles(dir)].map((path) => [
      path,
      lstatSync(path).isFile() ? readFileSync(path, 'utf8') : `-> ${readlinkSync(path)}`,
    ]),
  );

/** The real shell goes on after a failure here, so that every condition is reached. */
const conditionalScript = fc
  .array(fc.oneof({ arbitrary: conditional, weight: 3 }, simple), { minLength: 1, maxLength: 3 })
  .map((steps) => ['export v=a.js; w=(a.js "c d.js")', ...steps].join('\n'));

test('a branch is left out only if real bash skips it', async () => {
  let decided = 0;
  const holds = fc.asyncProperty(conditionalScript, condition, async (start, last) => {
    const command = `${start}\nif ${last}; then touch then.flag; else touch else.flag; fi`;
    const cwd = realpathSync(put(scratchDir(), { ...FILES, 'keep.txt': 'one\ntwo\n' }));
    const env = bareEnv(cwd);
    const effects = await shellEffects({ dialect: 'bash', command }, { cwd, env, worktreeAt: () => undefined });
    const isMarker = (path) => /\.(flag|log)$/.test(path);
    const predicted = effects
      .filter(isFileEffect)
      .map(({ path }) => path)
      .filter(isMarker);
    spawnSync('bash', ['-c', command], { cwd, env, stdio: 'ignore' });
    expect(predicted).toEqual(expect.arrayContaining([...walkFiles(cwd)].filter(isMarker)));
    if (predicted.filter((path) => path.endsWith('.flag')).length < 2) decided++;
  });
  await fc.assert(holds, { seed: 1, numRuns: RUNS * 3 });
  expect(decided).toBeGreaterThan(RUNS / 2);
}, 600_000);

test('every file that real bash changes was predicted, and so was its content where one is given', async () => {
  const seen = { files: 0, contents: 0 };
  const holds = fc.asyncProperty(script, async (command) => {
    const cwd = realpathSync(put(scratchDir(), { ...FILES, 'keep.txt': 'one\ntwo\n', 'sub/keep.txt': 'one\nthree\n' }));
    const env = bareEnv(cwd);
    const predicted = await shellEffects({ dialect: 'bash', command }, { cwd, env, worktreeAt: () => undefined });
    const effects = predicted.filter(isFileEffect);
    const before = snapshot(cwd);
    const { status } = spawnSync('bash', ['-c', command], { cwd, env, stdio: 'ignore' });
    const after = snapshot(cwd);
    for (const path of new Set([...before.keys(), ...after.keys()])) {
      if (before.get(path) === after.get(path)) continue;
      const last = effects.findLast((effect) =>
        effect.kind === 'write' ? effect.path === path : isWithin(effect.path, path),
      );
      expect(last, path).toBeDefined();
      seen.files++;
      if (
        status !== 0 ||
        last.content === undefined ||
        last.content.includes('…') ||
        after.get(path)?.startsWith('-> ')
      )
        continue;
      expect(last.content, path).toBe(after.get(path));
      seen.contents++;
    }
  });
  await fc.assert(holds, { seed: 1, numRuns: RUNS });
  expect(seen.files).toBeGreaterThan(RUNS);
  expect(seen.contents).toBeGreaterThan(RUNS / 2);
}, 600_000);
