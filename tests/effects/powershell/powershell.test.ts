import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sampleProject } from '../sample-project.ts';

const { effects, summary, content } = sampleProject('powershell');

const CASES = [
  ["gci src | ? { $_.Name -match '^a\\.js' } | del\r\npwsh -wd src -c ni b.js", 'delete src/a.js, write src/b.js'],
  ["Set-Content -Path src\\a.js -Value 'x'", 'write src/a.js'],
  ['set-content -Val x -pat .\\src\\a.js -Encoding utf8', 'write src/a.js'],
  ['Add-Content -LiteralPath src/a.js x; clc src/b.js', 'write src/a.js, write src/b.js'],
  ["'x' | Out-File -FilePath:src/a.js; 'x' | tee src/b.js", 'write src/a.js, write src/b.js'],
  ['echo x >src\\a.js; npm test 2>&1 *>> src/b.js 2>$null', 'write src/a.js, write src/b.js'],
  ["(Get-Content src/a.js -Raw) -replace 'a', 'b' |\n  Set-Content src/a.js", 'write src/a.js'],
  [
    "$t = gc src/a.js; [IO.File]::WriteAllText(\"$PWD\\src\\a.js\", $t.Replace('a', 'b'))",
    'read src/a.js, write src/a.js',
  ],
  ["[System.IO.File]::AppendAllText((Join-Path src a.js), 'x')", 'write src/a.js'],
  ["@'\nRemove-Item src/b.js\n'@ | Set-Content `\n  src/a.js # del src/b.js", 'write src/a.js'],
  ["$d='src'; foreach ($n in 'a','b') { Set-Content \"$d/$($n).js\" x }", 'write src/a.js, write src/b.js'],
  [
    "$env:OUT = 'src'; $p = $env:OUT + '\\a.js'; if(-not (Test-Path $p)){ ni $p }else{ ni src -Name b.js -Force }",
    'write src/a.js, write src/b.js',
  ],
  ['gci src -Filter *.js | % { Set-Content $_.FullName x }', 'write src/a.js, write src/b.js'],
  ["Get-ChildItem -Recurse -File | Where-Object { $_.Extension -eq '.log' } | Remove-Item", 'delete src/x.log'],
  ['ls src\\*.js -r | ? Name -like c* | rm', 'delete src/lib/c.js'],
  ['Remove-Item src -Recurse -Include *.log', 'delete-all src/x.log'],
  ['rm src/a.js, src/b.js -fo; rm -rf src/lib', 'delete src/a.js, delete src/b.js, delete-all src/lib'],
  ['Remove-Item ~\\x -Recurse', 'delete-all home/x'],
  [
    'Move-Item src/a.js src/lib; ren src/b.js d.js; copy src/lib/c.js -Dest src',
    'move src/a.js src/lib/a.js, move src/b.js src/d.js, write src/c.js',
  ],
  ['pushd src; sc a.js x; popd; cd src/lib && sc ../b.js x', 'write src/a.js, write src/b.js'],
  ['iwr https://example.com -OutFile src/a.js', 'write src/a.js'],
  ["iex 'ni src/a.js'; & { ni src/b.js }", 'write src/a.js, write src/b.js'],
  ["function Put($p, $t = 'x') { Set-Content $p $t }\nPut src/a.js; Put -p src/b.js", 'write src/a.js, write src/b.js'],
  ["$o = @{ Path = 'src/a.js'; Value='x' }; Set-Content @o", 'write src/a.js'],
  ["Start-Process sed -ArgumentList '-i', 's/a/b/', 'a.js' -WorkingDirectory src -Wait", 'write src/a.js'],
  ["& 'C:\\Python\\python.exe' -c \"open('src/a.js', 'w')\"", 'write src/a.js'],
  ["@\"\nopen('src/a.js', 'w')\n\"@ | python -", 'write src/a.js'],
  ["'ni src/a.js' > fix.ps1; .\\fix.ps1", 'write fix.ps1, write src/a.js'],
  ['cat .env; sls A src/a.js', 'read .env, read src/a.js'],
  ['Remove-Item src -Recurse -WhatIf', ''],
  ['Remove-Item Env:\\CI; New-Item -ItemType Directory src/new | Out-Null', ''],
  ['Write-Host "Set-Content src/a.js x > src/b.js" <# del src/a.js #>; \'del src/a.js\'', ''],
  ['$later = { del src/a.js }', ''],
  ["$names = 'src/a.js' | Select-String a", ''],
];

test.each(CASES)('%j', async (command, expected) => {
  expect(await summary(command)).toBe(expected);
});

test.each([
  ["Set-Content o 'it''s', \"a`tb\"", "it's\na\tb\n"],
  ['$n = \'x\'; @"\n"$n"\n"@ >> src/a.js', 'a\n"x"\n'],
  ['Set-Content o x -NoNewline', 'x'],
])('gives the content of %j', async (command, expected) => {
  expect(await content(command)).toBe(expected);
});

test.each([
  ['git show HEAD@{1} --format=%h,%s -- src\\a.js', ['git', 'show', 'HEAD@{1}', '--format=%h,%s', '--', 'src/a.js']],
  ['tool -m "a `"b`"" -x:1 \'c\\d\'', ['tool', '-m', 'a "b"', '-x:1', 'c\\d']],
])('passes a native program its words: %s', async (command, argv) => {
  expect(await effects(command)).toContainEqual(expect.objectContaining({ argv }));
});

test('refuses a command past the limits', async () => {
  await expect(effects('('.repeat(100))).rejects.toThrow('64 levels');
  await expect(effects(`echo ${'x'.repeat(1 << 20)}`)).rejects.toThrow('1 MiB');
});

test('reads any splice of commands without an error', async () => {
  const piece = fc
    .tuple(fc.constantFrom(...CASES), fc.nat(40), fc.nat(60))
    .map(([[code], from, length]) => code.slice(from, from + length));
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 5 }), async (pieces) => {
    expect((await effects(pieces.join('')))[0]).toMatchObject({ name: 'pwsh' });
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});
