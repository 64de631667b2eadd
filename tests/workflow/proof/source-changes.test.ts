import { describe, expect, test } from 'vitest';
import { analyseSourceChanges } from '../../../src/workflow/proof/source-changes.ts';

const analyse = (extension, before, after) => analyseSourceChanges([{ path: `a.${extension}`, before, after }]);
const analyseFiles = (files: Record<string, (string | undefined)[]>) =>
  analyseSourceChanges(Object.entries(files).map(([path, [before, after]]) => ({ path, before, after })));
const namesOf = ({ functions }) => functions.map(({ name }) => name);

describe('the kind of a change', () => {
  test.each([
    ['js', 'function f(a) { return a + 1 }', '/** Adds. */\nfunction f(\n  a,\n) {\n  return (a + 1); // one\n}\n'],
    ['js', `f('it\\'s', { 'a': 0XFF }, x => new X)`, "f(`it's`, { a: 255, }, (x) => new X());"],
    [
      'js',
      'import { a, b } from "x"; import c from "y"',
      "import c from 'y'; import { b } from 'x'; import { a } from 'x'",
    ],
    ['js', 'f(`a\n${b}`)\n', '\uFEFFf(`a\r\n${b}`)\r\n'],
    ['js', 'class A { a() { x } b() { y } }', 'class A { b() { y } a() { x } }'],
    ['js', 'f()', 'f()\nif (import.meta.vitest) { test("a", () => { f() }) }'],
    ['jsx', 'x = <p>a b <b>c</b></p>', 'x = (\n  <p>\n    a\n    b{" "}\n    {/* d */}\n    <b>c</b>\n  </p>\n)'],
    ['ts', 'function f(a, b) { return g(a) }', 'function f<T>(this: X, a: T, b?: 1): a is U { return g<T>(a! as U) }'],
    ['ts', 'f()', 'import type A from "a"; import { type B, C } from "b"; export interface I { c: C } type T = 1; f()'],
    ['ts', 'export function f(a) { a }', 'export function f(a: 1): 1;\nexport function f(a) { a }\nexport type { T }'],
    ['ts', 'class A { b = 1 }', 'abstract class A implements I { c: 1; private readonly b = 1; abstract m(): void }'],
    ['ts', '', 'declare const a: 1; namespace N { export type T = 1 } export {}'],
    ['d.ts', 'export const a: 1', 'export const a: 2; export class B {}'],
    ['tsx', 'const A = (p) => <a b="c" />', "const A: FC<P> = (p: P) => <a b='c' />"],
    [
      'py',
      'def f(a, b=1):\n  return a, "b"',
      "def f(a: int, b: int = 1,) -> T:\n    '''Doc.'''\n    return (a, 'b')  # c",
    ],
    ['py', 'x = a + b', 'from typing import List, cast\nx: List[int] = cast(int, a) \\\n + b\ny: int'],
    ['py', 'f()', 'from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n  from a import A\nf()'],
    ['py', 'def f(a): g()', '@overload\ndef f(a: int): ...\ndef f(a): g()'],
    [
      'py',
      'class A:\n  x = 1',
      'T = TypeVar("T")\nclass P(Protocol):\n  def m(self): ...\nclass A(Generic[T]):\n  x = 1',
    ],
    ['py', 'import os, sys\nfrom a import b, c', 'from a import (c, b,)\nimport sys\nimport os'],
    ['py', 'f("a\\n" f"{b}{{", (c for c in d))', "f(f'''a\n{b}''' '{', (c for c in d))"],
    ['py', 'f(a for a in b)', 'f((a for a in b))'],
    ['ts', 'x = a', 'import { A, B } from "a"; x = a as A satisfies B'],
    ['ts', 'f()', 'export type * from "a"; export type * as B from "b"; f<typeof import("c")>()'],
    ['pyi', 'x = 1', 'def f() -> int: ...'],
    [
      'go',
      'package a\nimport "b"\nimport "c"\nvar x = f("a", 1);',
      'package a\nimport (\n"c"\n"b"\n)\n// X\nvar x = f(\n`a`,\n(1),\n)',
    ],
    ['rs', 'fn f() { g!(a, b) }', '/// Doc\nfn f() { g!(a, b,) }\n#[cfg(test)]\nmod tests { #[test] fn t() { f() } }'],
    ['rs', 'use a::{b, c};', 'use a::{c, b};\n#[ignore]\n#[tokio::test]\nasync fn t() { f() }'],
    [
      'java',
      'import a.A; import b.B; class C { int x = 1; }',
      'import b.B; import a.A; /** C */ class C { int x = (1); }',
    ],
    ['cs', 'class A { int M() => 1; }', '#region A\nclass A {\n  /// M\n  int M() => 1;\n}\n#endregion\n'],
    [
      'cpp',
      '#include <a>\n#include <b>\nint f() { return 1; }',
      '#include <b>\n#include <a>\n\nint f()\n{ return 1; } // f',
    ],
    ['rb', "def f a; g 'x'; end", '# F\ndef f(a)\n  g("x")\nend'],
    ['php', "<?php function f() { g('x'); }", '<?php\n// F\nfunction f()\n{\n  g("x",);\n}'],
    ['lua', 'a\nb', '  a\r\n\r\nb\r\n'],
  ])('none in .%s: %j and %j', async (extension, before, after) => {
    expect(await analyse(extension, before, after)).toMatchObject({ kind: 'none', functions: [], notTried: [] });
  });

  test.each([
    ['js', 'x = (a + b) * c', 'x = a + b * c'],
    ['js', 'function f() { return\nx }', 'function f() { return x }'],
    ['js', 'x = "a b"', 'x = "a  b"'],
    ['js', 'x = `a ${b}`', 'x = `a${b}`'],
    ['js', 'x = /a b/', 'x = /a  b/'],
    ['js', 'const [a] = x', 'const [, a] = x'],
    ['js', 'for (;a;) f()', 'for (;;a) f()'],
    ['js', 'a(); b()', 'b(); a()'],
    ['js', 'import a from "x"; a()', 'import a from "y"; a()'],
    ['js', 'const a = 1', 'export const a = 1'],
    ['js', 'function f() { return 1 } function g() { return 2 }', 'function f() { return 2 }'],
    [
      'js',
      'function f() { if (a) h = () => 1; else h = () => 2 }',
      'function f() { if (a) h = () => 2; else h = () => 1 }',
    ],
    ['js', '', '/** @jsx h */'],
    ['ts', 'class A { constructor(a) {} }', 'class A { constructor(private a) {} }'],
    ['ts', 'enum E { A }', 'enum E { A, B }'],
    ['ts', 'x = a.b', 'x = !a?.b'],
    ['py', 'if a:\n  b()\n  c()', 'if a:\n  b()\nc()'],
    ['py', 'x = (1)', 'x = (1,)'],
    ['py', 'x = y[1]', 'x = y[1,]'],
    ['py', 'x = "a" "b"', 'x = "a", "b"'],
    ['py', 'x = "\\n"', 'x = r"\\n"'],
    ['py', 'x = "a"', 'x = b"a"'],
    ['py', 'x = f"{a:>3}"', 'x = f"{a:>4}"'],
    ['py', '@dataclass\nclass A:\n  x: int', '@dataclass\nclass A:\n  x: int\n  y: int'],
    ['go', 'package a', '//go:build linux\npackage a'],
    ['go', 'package a\n//go:embed a\nvar s string', 'package a\n//go:embed b\nvar s string'],
    ['rs', 'fn f() { g() }', 'fn f() { g(); }'],
    ['rs', 'fn f() { g!(a - b) }', 'fn f() { g!(a, -b) }'],
    ['rb', "x = '#{a}'", 'x = "#{a}"'],
    ['rb', 'def f; super; end', 'def f; super(); end'],
    ['cpp', '#define A 1\n', '#define A 2\n'],
    ['lua', 'a\nb', 'b\na'],
  ])('behaviour in .%s: %j and %j', async (extension, before, after) => {
    expect((await analyse(extension, before, after)).kind).toBe('behaviour');
  });

  test.each([
    ['js', 'import a from "a"; export function f() { a() } export const b = 1', 'export const b = 1'],
    ['js', 'function f() { if (a) return 1; return b && c }', 'function f() { return c }'],
    ['js', 'function f() { a } module.exports = { f, g }', 'module.exports = { g }'],
    ['js', 'f()', undefined],
    ['py', 'class A:\n  X = [1, 2]\n  def f(self): g()', 'class A:\n  X = [2]'],
    ['py', 'def f():\n  g()', 'def f():\n  pass'],
    ['go', 'package a\nfunc F() { a(); b() }', 'package a\nfunc F() { b() }'],
    ['lua', 'a\nb\nc', 'a\nc'],
  ])('deletion in .%s: %j and %j', async (extension, before, after) => {
    expect((await analyse(extension, before, after)).kind).toBe('deletion');
  });
});

describe('code that moves', () => {
  const total = 'function total(a) { return a * RATE }';
  const split = (moved) => ({
    'cart.js': [`const RATE = 2; ${total}; module.exports = { total }`, 'module.exports = require("./total")'],
    'total.js': [undefined, `'use strict'; const RATE = 2; ${moved}; exports.total = total`],
  });

  test('is no change, with the imports and exports that follow it', async () => {
    const changes = await analyseFiles(split(total));
    expect(changes).toMatchObject({ kind: 'none', functions: [], addedNames: new Set(), removedNames: new Set() });
  });

  test('is a changed function if it is edited on the way', async () => {
    expect(await analyseFiles(split(total.replace('*', '+')))).toMatchObject({
      kind: 'behaviour',
      functions: [{ file: 'total.js', name: 'total', isNew: false }],
      notTried: [],
    });
  });

  test.each([
    ['js', 'export * from "./x"'],
    ['py', 'import a\ndef f(): a.b()'],
    ['lua', 'a'],
    ['js', 'function ('],
  ])('as a whole .%s file is no change', async (extension, text) => {
    const changes = await analyseFiles({ [`a.${extension}`]: [text], [`b.${extension}`]: [undefined, text] });
    expect(changes).toMatchObject({ kind: 'none', notTried: [] });
  });

  test('is a change if two files swap the code of one name', async () => {
    const other = total.replace('*', '+');
    const changes = await analyseFiles({ 'a.js': [total, other], 'b.js': [other, total] });
    expect([changes.kind, ...namesOf(changes)]).toEqual(['behaviour', 'total', 'total']);
  });
});

describe('the changed functions', () => {
  // Each § is 1 before the change, and 2 after it.
  test.each([
    ['js', 'function f() { const g = () => §; return g }', 'f.g'],
    ['js', 'function f() { return a.map(() => §) }', 'f'],
    ['js', 'app.get("/x", (req, res) => res.send([].map(() => §)))', 'app.get("/x") callback'],
    ['js', 'export const h = wrap(async () => { § })', 'h'],
    ['js', 'class A { constructor() { a = § } get b() { return § } c = () => §; d() { e } }', 'A.constructor A.b A.c'],
    ['js', 'const api = { a() { § }, b: function () { § } }; A.prototype.c = () => §', 'api.a api.b A.c'],
    ['js', 'module.exports = { a() { § } }; exports.b = () => §; export default () => §', 'a b default'],
    ['js', 'function f(a = §) {}', ''],
    ['ts', 'export const f = ((a) => §) as F; namespace N { export function g() { § } }', 'f N.g'],
    [
      'py',
      'class A:\n  @cache(§)\n  def f(self):\n    def g(): return §\n    return map(lambda: 0)\nh = lambda: §',
      'A.f A.f.g h',
    ],
    ['ts', 'function f(a: [string: 1]) { § }', 'f'],
    ['ts', 'class A { accessor a = 1; f() { § } }', 'A.f'],
    ['js', '(function () { function f() { § } g(§) })()', 'anonymous function f'],
    ['cpp', 'EXPORT API int x;\nint f() { return §; }', 'f'],
    ['go', 'package a\nfunc (c *Cart[T]) Total() { go func() { g(§) }() }\nvar f = func() { g(§) }', 'Cart.Total f'],
    ['rs', 'impl<T> Tr for S<T> { fn f() { g(|| §) } }', 'S.f'],
    ['java', 'class A { A() { g(§); } class B { void f() { g(() -> §); } } }', 'A.A A.B.f'],
    ['cs', 'class A { int P { get => §; } int Q => §; void M() { G(§); } }', 'A.P.get A.Q A.M'],
    ['cpp', 'struct A { int f() { return §; } }; int *A::g() { h(§); }', 'A.f A.g'],
    [
      'rb',
      'class A\n def f; a.each { g(§) }; end\n def self.h = §\nend\nget "/x" do § end',
      'A.f A.h get("/x") callback',
    ],
    ['php', '<?php class A { function f() { g(fn() => §); } }', 'A.f'],
  ])('in .%s: %j', async (extension, template, names) => {
    const [before, after] = ['1', '2'].map((value) => template.replaceAll('§', value));
    const changes = await analyse(extension, before, after);
    expect(namesOf(changes).join(' ')).toBe(names);
    expect(changes.functions.filter(({ isNew }) => isNew)).toEqual([]);
    expect(changes).toMatchObject({ kind: 'behaviour', notTried: [] });
  });

  test('include a new one, and one that only lost code', async () => {
    const { functions } = await analyse('js', 'function f() { a; b }', 'function f() { a }\n\nfunction g() { b }');
    expect(functions).toMatchObject([
      { file: 'a.js', name: 'f', line: 1, isNew: false },
      { file: 'a.js', name: 'g', line: 3, isNew: true },
    ]);
  });

  test.each([
    ['ts', '\uFEFFconst s = "é😀";\r\nfunction f() { g(); }\r\n', "{ if (''.length === 0) { return; } g(); }"],
    ['py', '\uFEFFs = "é😀"\r\ndef f():\r\n\tif a: g()\r\n', 'def f():\r\n\treturn\r\n\tif a: g()'],
    ['go', 'package a\nfunc F() (int, error) { return g() }', '(_ int, _ error) { if true { return }; return g() }'],
    ['cs', 'class A { bool M(out int a) => G(out a); }', '{ a = default!; return default!; } return G(out a); }'],
    ['cs', 'class A { async Task M() { await G(); } }', '{ if ("".Length == 0) { return; } await G(); }'],
    ['cs', 'class A { IEnumerable<int> M() { yield return 1; } }', '{ yield break; } yield return 1;'],
    ['php', '<?php function f(): int { return g(); }', '{ if (true) return 0; return g(); }'],
  ])('are emptied in .%s: %j', async (extension, text, expected) => {
    const { functions } = await analyse(extension, undefined, text);
    expect(functions[0].emptied()).toContain(expected);
  });
});

test.each([
  [
    'js',
    'const A = 1;\nconst B = 1;',
    'import c from "c";\nconst A = 1;\nconst B = [2,\n3];\n\nf(/x/)',
    'at lines 3-4, 6.',
  ],
  ['py', 'class A:\n  X = 1', 'class A:\n  X = 2\nclass B:\n  def f(self): g()', 'at line 2.'],
  ['js', 'f()', 'f(', 'strut could not parse it.'],
  ['js', 'f()', `x = ${'1 + '.repeat(5000)}1`, 'strut could not parse it.'],
  ['lua', 'a', 'b', 'strut has no grammar for it.'],
])('one sentence says what was not tried in .%s: %#', async (extension, before, after, ending) => {
  const { notTried } = await analyse(extension, before, after);
  expect(notTried).toEqual([expect.stringContaining(`a.${extension} `)]);
  expect(notTried[0].slice(-ending.length)).toBe(ending);
});

describe('declared names', () => {
  test.each([
    [
      'js',
      'import x from "x"; const y = require("y"); const { a, k: [b] } = o; function c(p) { let l } for (let i;;);',
      'a b c',
    ],
    [
      'js',
      'class A { b = 1; constructor() { this.c = 1 } d() {} } export { x as e } from "x"',
      'A b c constructor d e',
    ],
    ['js', 'module.exports = { a, b: 1, c() {} }; exports.d = 1', 'a b c d'],
    [
      'ts',
      'interface A { b: 1 } type C = 1; enum D { E, F = 1 } class G { h: 1; m(p: { q: 1 }) {} }',
      'A C D E F G b h m',
    ],
    ['py', 'import x\na, b = 1, 2\nclass C:\n  d: int\n  def e(self, p):\n    l = self.f = p', 'C a b d e f'],
    ['go', 'package p\nconst A, B = 1, 2\ntype C struct { d int }\nfunc (c C) E(p int) { var l int }', 'A B C E d'],
    [
      'rs',
      'pub use x::{A, y as B}; struct C { d: u8 } enum E { F } impl C { fn g(p: u8) { let l = 1; } }',
      'A B C E F d g',
    ],
    ['java', 'class A { int b; enum C { D } void e(int p) { int l; } }', 'A C D b e'],
    ['cs', 'class A { int b; int C { get; set; } enum D { E } void F(int p) { int l; } }', 'A C D E F b'],
    ['cpp', 'struct A { int b; int c(int p); }; enum D { E }; int *f(int p) { int l; }', 'A D E b c f'],
    ['rb', 'class A\n B = 1\n attr_reader :c\n def d(p); l = 1; end\nend', 'A B c d'],
    ['php', '<?php class A { const B = 1; public $c; function d($p) { $l = 1; } }', 'A B c d'],
  ])('in .%s: %j', async (extension, text, names) => {
    expect([...(await analyse(extension, undefined, text)).addedNames].sort().join(' ')).toBe(names);
  });

  test('are added or removed only if no other changed file has them', async () => {
    expect(await analyseFiles({ 'a.js': ['let a, b', 'let c'], 'b.js': ['', 'let a'] })).toMatchObject({
      addedNames: new Set(['c']),
      removedNames: new Set(['b']),
      declaredNames: new Set(['a', 'b', 'c']),
    });
  });
});
