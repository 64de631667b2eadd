// Each sample's functions print something. With all of them emptied, it must still compile and run, and print nothing.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyseSourceChanges } from '../../../src/workflow/proof/source-changes.ts';
import { ROOT } from '../../support/environment.ts';
import { exec, put, scratchDir } from '../../support/scratch.ts';
import { CARGO_ENV, GO_ENV, needs } from '../checks/toolchain.ts';

const TSC = `${join(ROOT, 'node_modules/.bin/tsc')} --strict --noUnusedLocals --noUnusedParameters --noImplicitReturns`;

const SAMPLES = [
  {
    toolchain: 'node',
    file: 'a.mjs',
    run: 'node a.mjs',
    text: `const ran = console.log
      class A extends Object {
        constructor() {
          super()
          ran('é😀')
        }
        get g() { return ran(1) }
        set s(v) { ran(v) }
      }
      function strict() { 'use strict'
        ran(1) }
      const object = () => ({ a: ran(1) }), curried = a => b => ran(a, b)
      async function* items() { yield ran(1) }
      new A().s = new A().g; strict(); object(); curried(1)?.(2)
      for await (const _ of items());`,
  },
  {
    toolchain: 'node',
    file: 'a.ts',
    run: `${TSC} --allowUnreachableCode false --target es2022 a.ts && node a.js`,
    text: `const ran = console.log;
      class Base { m() { ran(1); } }
      class A extends Base {
        readonly a: number;
        #b: string;
        constructor(public c: number) { super(); this.a = 1; this.#b = ''; ran(this.#b); }
        set s(v: number) { ran(v); }
        override m() { ran(1); return 1; }
      }
      function narrow(a?: string): number { if (!a) return 0; globalThis.console.log(a); return a.length; }
      const arrow = <T>(a: T) => (ran(a), [a]);
      async function later(): Promise<string> { ran(1); return ''; }
      function* items() { ran(1); yield 1; }
      export function fail(): never { throw new Error(); }
      export function check(a: unknown): asserts a { if (!a) fail(); }
      export const list: number[] = arrow(narrow('a'));
      new A(1).s = new A(1).m(); later(); [...items()];`,
  },
  {
    toolchain: 'python',
    file: 'a.py',
    probe: 'python3 --version',
    run: 'python3 -W error a.py',
    text: `ran = print
def one_line(): ran("é😀")
def documented():
    """Kept."""
    for a in [1]: ran(a)
class A:
    def __init__(self):  # a comment
        # another
        if self: ran(1)
def items():
    global ran
    yield ran(1)
async def later():
    yield ran(1)
short = lambda: ran(1)
one_line(), documented(), A(), list(items()), short()
assert documented.__doc__ == "Kept."
try: later().__anext__().send(None)
except StopAsyncIteration: pass
`,
  },
  {
    toolchain: 'go',
    file: 'a.go',
    probe: 'go version',
    env: GO_ENV,
    run: 'go vet a.go && go run a.go 2>&1',
    text: `package main
      type user struct{}
      func (u *user) two(new int) (int, error) { println("é😀"); return new, nil }
      func shadow(user user) user { println(1); return user }
      func named[T any]() (a, b T) {
        println(1)
        return
      }
      var value = func() func() { println(1); return nil }
      func main() { (&user{}).two(1); shadow(user{}); named[int](); value() }`,
  },
  {
    toolchain: 'rust',
    file: 'a.rs',
    probe: 'rustc --version',
    env: CARGO_ENV,
    run: 'rustc -D warnings a.rs && ./a',
    text: `pub struct S;
      fn unit() { #![allow(unused)] println!("é😀") }
      fn result(a: &str) -> Result<(Option<u8>, &str), String> { println!(); Ok((None, a)) }
      pub const fn constant() -> f32 { 1.0 }
      pub fn own() -> S { S }
      pub fn opaque() -> impl Iterator<Item = u8> { 0..1 }
      fn main() { unit(); result("").unwrap(); }`,
  },
  {
    toolchain: 'java',
    file: 'A.java',
    probe: 'javac -version',
    run: 'javac -encoding UTF-8 -Xlint:all -Werror A.java && java A',
    text: `class A {
        final int a, b = 1;
        final String[] c;
        A(int a) { super(); this.a = a; c = null; System.out.println("é😀"); }
        A() { this(1); System.out.println(); }
        boolean is() { System.out.println(); return true; }
        <T> T same(T t) { System.out.println(); return t; }
        char letter() { System.out.println(); return 'a'; }
        public static void main(String[] args) { new A().is(); new A().same(1); new A().letter(); }
      }`,
  },
  {
    toolchain: 'c++',
    file: 'a.cpp',
    probe: 'g++ --version',
    run: 'g++ -Wall -Werror a.cpp && ./a.out',
    text: `extern "C" int puts(const char *);
      struct A { int a; A() : a(1) { puts("é😀"); } int &ref() { return a; } void *none() { puts(""); return 0; } };
      template <class T> T make() { puts(""); return T(); }
      auto nothing() -> void { puts(""); }
      int main() { make<A>().none(); nothing(); }`,
  },
  {
    toolchain: 'ruby',
    file: 'a.rb',
    probe: 'ruby -e "def a() = 1"',
    run: 'ruby a.rb',
    text: `def rescued
        puts "é😀"
      rescue StandardError
        nil
      end
      def endless() = puts(1)
      short = ->(a) { puts a }
      rescued; endless; short.(1)
      [1].each do |a| puts a end`,
  },
];

async function emptyAll(path: string, text: string): Promise<string> {
  let emptied = text;
  for (let at = 0; ; at++) {
    const { functions } = await analyseSourceChanges([{ path, after: emptied }]);
    const next = functions.filter(({ name }) => !name.endsWith('main'))[at];
    if (!next) return emptied;
    emptied = next.emptied();
  }
}

test.for(SAMPLES)('the emptied functions of $file compile, and do nothing', async (sample, context) => {
  const env = await needs(context, sample.toolchain, sample.probe ?? 'true', { ...sample.env });
  const home = put(scratchDir(), { [sample.file]: await emptyAll(sample.file, sample.text) });
  expect(await exec('sh', ['-c', sample.run], { home, env })).toEqual({ code: 0, stdout: '', stderr: '' });
});
