import { execFileSync } from 'node:child_process';
import { realpathSync, symlinkSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { UNKNOWN } from '../../../src/effects/program-call.ts';
import { shellEffects } from '../../../src/effects/shell-effects.ts';
import { BadInput } from '../../../src/shared/errors.ts';
import { put, scratchDir } from '../../support/scratch.ts';

let cwd;
beforeAll(() => {
  cwd = realpathSync(
    put(scratchDir(), { 'src/a.js': 'one\n', 'src/b.js': 'two\n', 'doc.md': 'one\n', 'old.sh': 'rm doc.md\n' }),
  );
  symlinkSync('src', `${cwd}/lib`);
  execFileSync('tar', ['czf', 'all.tgz', 'src/a.js'], { cwd });
});

const effectsOf = (command) =>
  shellEffects(
    { dialect: 'bash', command },
    { cwd, env: { HOME: '/home/ann', TOKEN: 'hush' }, worktreeAt: () => undefined },
  );
const runsOf = async (command) => (await effectsOf(command)).filter(({ kind }) => kind === 'run');

/** Such as `write src/a.js; delete doc.md`. */
async function summary(command) {
  const shown = (await effectsOf(command)).filter(({ kind, unseen }) => kind !== 'run' && !unseen);
  return shown
    .map(({ kind, path, recursive }) => `${kind}${recursive ? ' -r' : ''} ${path.replace(`${cwd}/`, '')}`)
    .join('; ');
}

const DIFF = '--- a/src/a.js\n+++ b/src/a.js\n@@ -1 +1 @@\n-one\n+uno\n';

test.each([
  ['echo x >/dev/null 2>&1 >&2 >/dev/stderr 3>&-', ''],
  ['echo x > "src/$name.js"', 'write src/*.js'],
  ['echo x > "$dir/a.js"; cd "$dir"; echo x > a.js', ''],
  ['echo x > ~/n; echo x > "~/n"', 'write /home/ann/n; write ~/n'],
  ['cd src || exit; touch n; cd -; touch m', 'write src/n; write m'],
  ['cd new || { mkdir new; cd new; }; touch n', 'write new/n'],
  ['if x; then cd src; else cd lib; fi; touch n', 'write src/n'],
  ['if x; then touch n; elif y; then touch m; else touch o; fi', 'write n; write m; write o'],
  ['cd src | cat; cd src & touch n', 'write n'],
  ['f() { local p=n; }; p=m; f; touch $p', 'write m'],
  ['f() { touch n; }', ''],
  ['for f in doc.md src/*; do [[ $f == *.md ]] && rm $f; done', 'delete doc.md'],
  ['for ((i = 0; i < 2; i++)); do touch n$i; done', 'write n0; write n1'],
  ["alias w=tee\nw n; trap 'rm doc.md' EXIT; coproc touch m", 'write n; delete doc.md; write m'],
  [': ${x:=$(touch n)}; (( $(touch m) )); [[ -n `touch o` ]]', 'write n; write m; write o'],
  ['cat <<E\n$(touch n)\nE\ncat <<"E"\n$(touch m)\nE', 'write n'],
  ['command builtin exec touch n; command -v rm doc.md', 'write n'],
  ["echo 'rm doc.md' | sh", 'delete doc.md'],
  ["echo 'rm $1' > s; bash s doc.md", 'write s; delete doc.md'],
  ['bash old.sh; ./old.sh; source old.sh', ''],
  ['touch src/a.js; mkdir -p x/y; rm src; rm -f *.py', ''],
  ['rm -rf lib; rm -r gone', 'delete -r lib; delete -r gone'],
  ['rm -rf lib/', 'delete -r src'],
  ['rm -rf src/*', 'delete -r src/a.js; delete -r src/b.js'],
  ['find src -delete', 'delete -r src'],
  ['find . -path ./src -prune -o -name "*.md" -exec rm {} +', 'delete doc.md'],
  ['find . -type f -mtime +7 -delete', ''],
  ['ls src/*.js | grep -v a.js | xargs rm', 'delete src/b.js'],
  ['grep -rl one --include="*.js" . | parallel rm', 'delete src/a.js'],
  ["sed -i '' s/a/b/ doc.md; sed s/a/b/ src/a.js", 'write doc.md; read src/a.js'],
  ['awk -i inplace 1 doc.md; awk \'{ print > "n" }\'', 'write doc.md; write n'],
  ["printf '1d\\nw\\nq\\n' | ed -s doc.md; vim -c wq src/a.js", 'write doc.md; write src/a.js'],
  ['prettier --check src/a.js; prettier --write src; black --diff a.py', ''],
  ['pnpm exec prettier -w "src/b*.js"; uv run black a.py', 'write src/b.js; write a.py'],
  ['yarn install a b; pnpm test', ''],
  ['tar xf all.tgz -C out --strip-components 1; tar tf all.tgz', 'write out/a.js'],
  ['rsync -a --exclude a.js src/ out; rsync -a src host:out', 'write out/b.js'],
  ['curl -O https://example.com/n.js?v=1; wget -qO- https://example.com/m.js', 'write n.js'],
  ['sudo -u x env -C src A=1 nice -n 5 flock l -c "touch n"', 'write src/n'],
  ['head -1 doc.md; jq . < src/a.js', 'read doc.md; read src/a.js'],
  ['wc -l < doc.md; cat doc.md | grep -c x; grep -q x doc.md; ls doc.md; export $(cat doc.md)', ''],
  ['echo x >! n; echo x >>!m; { echo x; } >! o; x=$(echo x 2>! p)', 'write n; write m; write o; write p'],
  ['echo "a >! b" > "!n"', 'write !n'],
  ['[ -f doc.md ] || touch n; [ -L lib ] && touch m', 'write m'],
  ['rm lib; [ -f lib/a.js ] || touch n', 'delete lib; write n'],
  ['rm src/a.js; [ -f lib/a.js ] || touch n', 'delete src/a.js; write n'],
  ['until [ -f n ]; do touch m; done', 'write m'],
  ['touch n; if then (', 'write n'],
])('%j gives: %s', async (command, expected) => {
  expect(await summary(command)).toBe(expected);
});

test.each([
  ['cat > n <<E\n$HOME $TOKEN\nE', '/home/ann …\n'],
  ['echo "$(cat <<\'E\'\n$x\nE\n)" >> doc.md', 'one\n$x\n'],
  ['{ echo a; cat src/b.js; } > n; t=$(mktemp); cp n $t; mv $t m; cat m > o', 'a\ntwo\n'],
  [`patch -p1 <<E\n${DIFF}E`, 'uno\n'],
  ['make > n', undefined],
])('%j writes %j', async (command, content) => {
  expect((await effectsOf(command)).findLast(({ kind }) => kind === 'write').content).toBe(content);
});

describe('runs', () => {
  test('a wrapper and what it wraps each have one, before their other effects', async () => {
    expect(await effectsOf('timeout 5 /bin/rm $x doc.md')).toMatchObject([
      { name: 'timeout', wraps: true },
      { name: 'rm', argv: ['/bin/rm', UNKNOWN, 'doc.md'], opaque: true, path: cwd },
      { kind: 'delete' },
    ]);
  });

  test.each([
    ['ls | sort; cd src; true', false],
    ['constructor', true],
    ['__proto__', true],
    ['echo x > "$f"', true],
    ['eval "$x"', true],
    ['echo "open', true],
    [':() { : | : & }; :', true],
    ['echo "sh s" > s; sh s', true],
    ['for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do :; done; done; done', true],
    ['x=ab; while [ 1 = 1 ]; do x=$x$x; echo $x >> n; done', true],
  ])('%j is opaque: %s', async (command, opaque) => {
    expect((await runsOf(command)).some((run) => run.opaque)).toBe(opaque);
  });

  test('a scheduler is recorded with its input', async () => {
    expect((await runsOf('echo job | at now')).at(-1).input).toBe('job\n');
  });
});

describe('limits', () => {
  test.each([
    ['1 MiB', `echo ${'x'.repeat(1 << 20)}`],
    ['64 levels', `${'( '.repeat(65)}ls${' )'.repeat(65)}`],
    ['64 levels', `${'$('.repeat(5000)}ls${')'.repeat(5000)}`],
    ['64 levels', `${'env '.repeat(100)}ls`],
  ])('past %s, a command is refused', async (limit, command) => {
    await expect(effectsOf(command)).rejects.toThrow(BadInput);
    await expect(effectsOf(command)).rejects.toThrow(limit);
  });

  test.each([
    ['depth', `${'( '.repeat(64)}touch n${' )'.repeat(64)}`],
    ['padding', `${'true && '.repeat(20_000)}bash -c "touch n"`],
    ['a long sum', `echo $((${'1+'.repeat(20_000)}1)); touch n`],
  ])('within them, %s hides nothing', async (_, command) => {
    expect(await summary(command)).toBe('write n');
  });
});
