import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sampleProject } from '../sample-project.ts';

const { effects, summary, content } = sampleProject('bash');

const CODE = {
  python3: [
    ["import pathlib\r\nfor p in map(pathlib.Path, ['src/' 'a.js']):\r\n\r\n  p.touch()", 'write src/a.js'],
    ["open('src/a.js', 'w').write('x')", 'write src/a.js'],
    [
      "with open('src/a.js') as f, open(file='o.txt', encoding='utf8', mode='a') as g:\n    g.write(f.read())",
      'read src/a.js, write o.txt',
    ],
    [
      "p = 'src/a.js'\ns = open(p).read()\nassert 'a' in s, 'missing'\ns = s.replace('''a''', \"\"\"it's\n# b\"\"\", 1)\nopen(p, 'w').write(s)",
      'read src/a.js, write src/a.js',
    ],
    ["with open('src/a.js', 'r+') as f: f.truncate()", 'read src/a.js, write src/a.js'],
    ["import pathlib, re\nroot = pathlib.Path.cwd()\n(root / 'src' / 'a.js').write_text('x')", 'write src/a.js'],
    [
      "from pathlib import Path as P\nwith P('src').joinpath('a.js').open('wb') as f:\n\tf.write(b'x')",
      'write src/a.js',
    ],
    ["import os.path\nopen(os.path.join(os.getcwd(), 'src', 'a' + '.js'), 'w')", 'write src/a.js'],
    ["for n in ('a', 'b'):\n    open(f'src/{n}.js', 'w')", 'write src/a.js, write src/b.js'],
    ["open('src/%s.js' % 'a', 'w'); open('{}/{n}.js'.format('src', n='b'), 'w')", 'write src/a.js, write src/b.js'],
    ["import glob\nfor f in sorted(glob.glob('src/*.js')):\n    open(f, 'w')", 'write src/a.js, write src/b.js'],
    [
      "from pathlib import Path\nfor f in Path('src').rglob('*'):\n    if not f.is_file() or f.suffix != '.log':\n        continue\n    f.unlink()",
      'delete src/x.log',
    ],
    [
      "import os\nfor f in os.listdir('src'):\n    if f.endswith('.log'): os.remove(os.path.join('src', f))\n    else: print(f)",
      'delete src/x.log',
    ],
    [
      "import os\nfor root, dirs, files in os.walk('src'):\n    for f in files:\n        if f.endswith('.js'):\n            open(os.path.join(root, f), 'w')",
      'write src/a.js, write src/b.js, write src/lib/c.js',
    ],
    [
      "files = {\n  'src/a.js': 'x',\n  'src/b.js': 'y',\n}\nfor path, text in files.items():\n    with open(path, 'w') as f:\n        f.write(text)",
      'write src/a.js, write src/b.js',
    ],
    [
      "def sub(path: str, old, new='') -> None:\n    s = open(path).read()\n    open(path, 'w').write(s.replace(old, new))\n\ndef main():\n    sub(old='a', path='src/a.js')\nif __name__ == '__main__':\n    main()",
      'read src/a.js, write src/a.js',
    ],
    [
      "for p, old in [('src/a.js', 'a'), ('src/b.js', 'b')]:\n    try:\n        open(p, 'w')\n    except OSError as e:\n        pass",
      'write src/a.js, write src/b.js',
    ],
    ["class Fix:\n    def go(self):\n        open('src/a.js', 'w')\nFix().go()", 'write src/a.js'],
    [
      "from pathlib import Path\n[p.write_text('') for p in Path('src').glob('*.js') if p.name != 'b.js']",
      'write src/a.js',
    ],
    [
      "import fileinput\nfor line in fileinput.input('src/a.js', inplace=True):\n    print(line, end='')",
      'write src/a.js',
    ],
    [
      "import shutil, os\nshutil.copy('src/lib/c.js', 'src'); os.replace('src/a.js', 'src/d.js'); shutil.rmtree('src/lib')",
      'write src/c.js, move src/a.js src/d.js, delete-all src/lib',
    ],
    ["from os import *\nchdir('src')\nremove('a.js')", 'delete src/a.js'],
    [
      "import subprocess as sp\nsp.run(['rm', 'a.js'], cwd='src', check=True)\nsp.run('echo x > src/b.js', shell=True)",
      'delete src/a.js, write src/b.js',
    ],
    ["import json\njson.dump({'a': 1}, open('o.json', 'w'), indent=2)", 'write o.json'],
    ["print(open('.env').read())", 'read .env'],
    ["# open('src/a.js', 'w')\nprint(\"open('src/a.js', 'w')\", '''os.remove('src/a.js')''')", ''],
    [
      "import sys\nsys.stdout.write('src/a.js')\nxs = ['src/a.js']; xs.remove('src/a.js')\n'src/a.js'.replace('src/a.js', 'src/b.js')",
      '',
    ],
    ["p = 'src/a.js'\np = 'o.txt'\nopen(p, 'w')", 'write o.txt'],
    ["import tempfile, os\nd = tempfile.mkdtemp()\nos.chdir(d)\nopen('src/a.js', 'w')", ''],
  ],
  node: [
    ["require('fs').writeFileSync('src/a.js', 'x')", 'write src/a.js'],
    [
      "const fs = require('node:fs'), p = 'src/a.js'\nlet s = fs.readFileSync(p, 'utf8')\ns = s\n  .replace(/['\"]\\/[/]/g, '')\nfs.writeFileSync(p, s)",
      'read src/a.js, write src/a.js',
    ],
    ["const { writeFile: w } = require('fs').promises; (async () => { await w('src/a.js', '') })()", 'write src/a.js'],
    [
      "import { appendFile } from 'node:fs/promises'\nimport * as path from 'path'\nawait appendFile(path.join(process.cwd(), 'src', 'a.js'), 'x')",
      'write src/a.js',
    ],
    ["import('fs').then((fs) => fs.writeFile('src/a.js', 'x', () => {}))", 'write src/a.js'],
    ["for (const n of ['a', 'b']) fs.writeFileSync(`src/${n}.js`, '')", 'write src/a.js, write src/b.js'],
    [
      "fs.readdirSync('src').filter(f => f.endsWith('.js')).forEach(function (f) { fs.writeFileSync('src/' + f, '') })",
      'write src/a.js, write src/b.js',
    ],
    [
      "edit('src/a.js'); function edit(file) { if (!file) return; fs.createWriteStream(file).end('x') }",
      'write src/a.js',
    ],
    [
      "const all = { 'src/a.js': '', 'src/b.js': '' }; for (const [p, t] of Object.entries(all)) { fs.writeFileSync(p, t) } console.log('done')",
      'write src/a.js, write src/b.js',
    ],
    [
      "fs.readFile('src/a.js', 'utf8', (e, s) => { if (e) throw e; fs.writeFile('src/a.js', s, () => {}) })",
      'read src/a.js, write src/a.js',
    ],
    [
      "try { fs.renameSync('src/a.js', 'src/d.js') } catch (e) { } finally { fs.rmSync('src/lib', { recursive: true, force: true }) }",
      'move src/a.js src/d.js, delete-all src/lib',
    ],
    [
      "const cp = require('child_process'); cp.execSync('rm a.js', { cwd: 'src' }); cp.spawnSync('rm', ['src/b.js'])",
      'delete src/a.js, delete src/b.js',
    ],
    [
      "// fs.unlinkSync('src/a.js')\n/* fs.unlinkSync('src/a.js') */ process.stdout.write(`fs.rmSync('src/a.js')`); /rm src/.exec('rm src/a.js')",
      '',
    ],
    ["fs.writeFileSync('o.txt', fs.readFileSync('src/a.js'))", 'read src/a.js, write o.txt'],
  ],
  ruby: [
    ["File.write 'src/a.js', File.read('src/a.js').sub(/a/, 'b')", 'read src/a.js, write src/a.js'],
    [
      "%w[a b].each do |n|\n  File.open(\"src/#{n}.js\", 'w') { |f| f.puts 'x' }\nend",
      'write src/a.js, write src/b.js',
    ],
    [
      "def put(path, text)\n  if text\n    File.write(path, text)\n  else\n    warn 'none'\n  end\nend\nput 'src/a.js', <<~JS\n  File.delete('src/b.js')\nJS",
      'write src/a.js',
    ],
    [
      "require 'fileutils'; Dir['src/*.log'].each { |f| FileUtils.rm f }; `rm src/a.js`",
      'delete src/x.log, delete src/a.js',
    ],
    ["puts File.read('src/a.js') # File.delete('src/a.js')", 'read src/a.js'],
  ],
  perl: [
    ["open(my $fh, '>', 'src/a.js') or die \"no: $!\"; print $fh 'x';", 'write src/a.js'],
    ['my $d = \'src\'; for my $n (qw(a b)) { open F, ">>$d/$n.js" or die; }', 'write src/a.js, write src/b.js'],
    ["sub put { my ($p) = @_; s/'/x/; open my $o, '>:utf8', $p . '.js'; } put('src/a');", 'write src/a.js'],
    ["unlink glob 'src/*.log'; rename 'src/a.js', 'src/d.js';", 'delete src/x.log, move src/a.js src/d.js'],
    ["open my $in, '<', 'src/a.js'; while (<$in>) { print if /unlink 'src/ }", 'read src/a.js'],
  ],
  php: [
    [
      "<?php $p = __DIR__ . '/src/a.js'; file_put_contents($p, str_replace('a', 'b', file_get_contents($p)));",
      'read src/a.js, write src/a.js',
    ],
    [
      "<?php foreach (['a', 'b'] as $n) { $f = @fopen(\"src/$n.js\", 'w'); fwrite($f, 'x'); }",
      'write src/a.js, write src/b.js',
    ],
    ["<?php echo 'unlink(\"src/a.js\")'; // unlink('src/a.js');", ''],
  ],
};

const viaStdin = (program, code) => `${program} <<'END'\n${code}\nEND`;

describe.each(Object.entries(CODE))('%s', (program, cases) => {
  test.each(cases)('%j', async (code, expected) => {
    expect(await summary(viaStdin(program, code))).toBe(expected);
  });

  test('stays opaque, and reads any splice of its code without an error', async () => {
    const piece = fc
      .tuple(fc.constantFrom(...cases), fc.nat(60), fc.nat(60))
      .map(([[code], from, length]) => code.slice(from, from + length));
    const property = fc.asyncProperty(fc.array(piece, { maxLength: 5 }), async (pieces) => {
      expect((await effects(viaStdin(program, pieces.join(''))))[0]).toMatchObject({ kind: 'run', opaque: true });
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

test.each([
  ['python3.12 -uBc "import sys; open(sys.argv[1], \'w\')" src/a.js -m x', 'write src/a.js'],
  ["echo \"open('src/a.js', 'w')\" | python -", 'write src/a.js'],
  ["F=src/a.js python -c \"import os; open(os.environ['F'], 'w')\"", 'write src/a.js'],
  ['python -m black src/a.py', 'write src/a.py'],
  ["python -m pytest -c \"open('src/a.js', 'w')\"", ''],
  ["python tool.py -c \"open('src/a.js', 'w')\"", ''],
  ["echo \"open('src/a.js', 'w')\" | python tool.py", ''],
  ["echo \"open('src/a.js', 'w')\" > fix.py && python fix.py", 'write fix.py, write src/a.js'],
  [
    'printf \'#!/usr/bin/env node\\nfs.rmSync(__dirname + "/a.js")\' > src/fix; src/fix',
    'write src/fix, delete src/a.js',
  ],
  ["node -p \"fs.readFileSync('.env', 'utf8')\"", 'read .env'],
  ['node -pe "fs.unlinkSync(process.argv[1])" src/a.js', 'delete src/a.js'],
  ["npx tsx --eval \"const p: string = 'src/a.js'; fs.writeFileSync(p, '')\"", 'write src/a.js'],
  ["bun -e \"await Bun.write('src/a.js', await Bun.file('src/a.js').text())\"", 'read src/a.js, write src/a.js'],
  ["deno eval \"Deno.writeTextFileSync('src/a.js', '')\"", 'write src/a.js'],
  ['php -r \'unlink("src/a.js");\'', 'delete src/a.js'],
  ["perl -0777pi -e 's/a/b/' src/*.js", 'write src/a.js, write src/b.js'],
  ["perl -i.bak -lpe 's/a/b/' src/a.js", 'write src/a.js.bak, write src/a.js'],
  ['ruby -pi -e \'gsub(/a/, "b")\' src/a.js', 'write src/a.js'],
  ["perl -Mstrict -ne 'print' src/a.js", 'read src/a.js'],
  ["pwsh -NoProfile -ExecutionPolicy Bypass -c 'Set-Content src/a.js x'", 'write src/a.js'],
  ["powershell.exe 'del src/a.js'", 'delete src/a.js'],
])('%s', async (command, expected) => {
  expect(await summary(command)).toBe(expected);
});

test.each([
  ["python -c \"open('o', 'w').write('a\\\\nb')\"", 'a\nb'],
  ["python -c \"f = open('src/a.js', 'a'); f.write('x'); print('y', file=f)\"", 'a\nxy\n'],
  ["node -e \"const n = 'x'; fs.writeFileSync('o', n + '!')\"", 'x!'],
  ["python -c \"import json; json.dump({}, open('o', 'w'))\"", undefined],
])('gives the content of %s', async (command, expected) => {
  expect(await content(command)).toBe(expected);
});

test.each([
  ['recursion', 'def f(): f(); f()\nf()'],
  [
    'loops in loops',
    `xs = [${'1,'.repeat(200)}]\nfor a in xs:\n for b in xs:\n  for c in xs:\n   for d in xs: s = s + s`,
  ],
  ['a list that holds itself', 'xs = []; xs.append(xs); os.remove(xs)'],
  ['deep brackets', '('.repeat(50_000)],
])('keeps what it found before %s', async (_, code) => {
  expect(await summary(viaStdin('python', `open('src/a.js', 'w')\n${code}`))).toBe('write src/a.js');
});
