import { describe, expect, test } from 'vitest';
import { generatedHeader } from '../../../src/project/repo/behaviour/generated-files.ts';
import { natureOfChange } from '../../../src/project/repo/behaviour/nature.ts';

const JS = `import { round } from './util.js';

export function total(prices) {
  if (!prices) throw new Error('no prices');
  return round(prices.length);
}
`;
const PY = 'import os\n\n\ndef total(prices):\n    if not prices:\n        return os.sep\n    return 1\n';
const GO = 'package cart\n\nfunc Total(n int) int {\n\treturn n\n}\n';
const JSX = 'export const Buy = ({ n }) => <button onClick={buy} title="a">Buy {n} now</button>;\n';
const VUE = `<template>
  <b v-if="n > 1" @click="buy">It's {{ n }} in all</b>
</template>
<script setup lang="ts">
const n = 1;
</script>
<style>b { color: red }</style>
`;
const ERB = '<a href="<%= path("x") %>">Buy</a>\n<% if paid %>Paid<% end %>\n';
const STYLED = `const A = styled('b')<P>\`\n  margin: .5px \${gap}\`;`;
const C = '#define MAX 1\nint total(int n) {\n  return n + MAX;\n}\n';
const SH = '#!/bin/sh\nif true; then\n  echo "a # b"\nfi\n';

/** Each row: a file's name, its text, and what is replaced in it by what. */
const ROWS = {
  none: [
    ['a.js', JS, 'export', '/** Sums. */\nexport'],
    ['a.js', JS, /\n/g, '\r\n'],
    ['a.js', JS, /^/, '\uFEFF'],
    ['a.js', JS, "'no prices');", '\n    "no prices",\n  )'],
    ['a.ts', JS, '(prices) {', '(prices: number[]): number {'],
    ['a.ts', JS, 'export', "import { Price } from './price.ts';\nexport"],
    ['a.ts', '', '', 'export interface Price { cents: number }\n'],
    ['a.py', PY, 'prices):', 'prices: list[int]) -> int:\n    """Sums."""'],
    ['a.py', PY, 'import os', 'import os\nfrom typing import Optional'],
    ['a.py', '__version__ = "1.2.3"\n', '2.3', '3.0rc1'],
    ['a.py', 'VERSION = (1, 2, 3)\n', '3', '4'],
    ['a.go', 'package a\n\nconst Version = "v1.2.3"\n', '3', '4'],
    ['a.rb', "module A\n  VERSION = '1.2.3'.freeze\nend\n", '3', '4'],
    ['a.go', 'package a\n\nimport (\n\t"example.org/driver/bson"\n)\n\nvar b = bson.A\n', 'driver', 'driver/v2'],
    ['A.java', 'class A { public int a() { return 1; } }', 'public', '@Override @SuppressWarnings("x") public'],
    ['a.rs', 'fn a() -> u8 { 1 }\n', 'fn', '#[inline]\n#[allow(dead_code)]\nfn'],
    ['a.tsx', STYLED, ' .5px', '\n    0.5px'],
    ['a.js', 'const q = gql`query { a, b }`;', ', b', '\n  b'],
    ['a.ts', 'const a = b;', 'b', '<Price>b'],
    ['a.ts', 'interface A {\n  (a: 1): B<1>\n  <T extends B>(a: T): T\n}\nconst a = 1\n', /(?<=>|T|1)\n/g, ';\n'],
    ['a.go', `// +build js\n\n${GO}`, /^/, '//go:build js\n'],
    ['a.h', '#define A_VERSION_PATCH 3\n', '3', '4'],
    ['a.jsx', JSX, 'Buy {n} now', 'Order {n} &amp; pay'],
    ['a.tsx', JSX, 'Buy {n} now', "\n  {n}{' '}\n  items\n"],
    ['a.vue', VUE, "It's {{ n }} in all", '<!-- sum -->Total: {{n}}'],
    ['a.vue', VUE, 'const n', '// One.\nconst n: number'],
    ['a.vue', VUE, 'red', 'blue'],
    ['a.svelte', '{#if n > 1}<b on:click={() => buy()}>Buy</b>{/if}', 'Buy', 'Order'],
    ['a.astro', '---\nconst n = 1;\n---\n<b>Buy {n}</b>', 'Buy', 'Order'],
    ['a.html.erb', ERB, 'Paid<', 'Settled<'],
    ['a.php', '<b>Buy</b><?php echo $n; ?><i>now</i>', 'Buy', 'Order'],
    ['a.c', C, 'return n + MAX;', '/* Sum. */ return n+MAX;'],
    ['a.kt', 'fun total() = 1 // one\n', 'one', 'One.'],
    ['a.sh', SH, '  echo', '# Says it.\n\techo'],
    ['a.sql', 'select 1;\n', 'select 1', '-- One.\nselect\n  1'],
  ],
  logging: [
    ['a.js', JS, '  return', "  console.log('prices', JSON.stringify(prices), prices.length > 1);\n  return"],
    ['a.js', JS, '  return', '  this.logger.debug(\n    { prices },\n  ); // DEBUG\n  return'],
    ['a.js', `${JS}console.log(1)\n`, 'console.log(1)\n', ''],
    ['a.js', 'function a() { return 1; }', '{ ', "{ console.error('a'); "],
    ['a.py', PY, '    return 1', '    print(f"{prices=}", len(prices), file=sys.stderr)\n    return 1'],
    ['a.py', PY, '    return 1', '    import sys\n    logger.debug("%s", prices)\n    return 1'],
    ['a.go', GO, /func.*/, 'import "fmt"\n\n$&\n\tfmt.Println("n", n)'],
    ['a.rs', 'fn a(n: u8) -> u8 {\n    n\n}\n', '    n', '    eprintln!("{n}");\n    n'],
    ['A.java', 'class A { int a() {\n  return 1;\n} }', '  return', '  System.out.println("a");\n  return'],
    ['a.rb', 'def a(n)\n  n\nend\n', '  n', '  puts "n is #{n}"\n  n'],
    ['a.js', JS, '  return', '  if (prices.length > 1) console.log(prices.map((it) => it.id));\n  return'],
    ['a.c', C, '  return', '  fprintf(stderr, "%d", n);\n  return'],
    ['a.sh', SH, 'fi', '  echo "$1" >&2\nfi'],
  ],
  removal: [
    ['a.js', `${JS}export const unused = () => 1;\n`, /export const.*/, ''],
    ['a.js', `${JS}const LIMIT = 5;\n`, 'const LIMIT = 5;', ''],
    ['a.js', `import fs from 'node:fs';\n${JS}`, /.*\n/, ''],
    ['a.js', 'class A {\n  a() { return 1; }\n  b() { return 2; }\n}\n', /.*b\(.*/, ''],
    ['a.js', 'function a() {\n  return 1;\n  launch();\n}\n', '  launch();', ''],
    ['a.js', 'function a() {\n  const b = 2;\n  if (false) launch();\n  return 1;\n}\n', /.*const.*\n.*/, ''],
    ['a.py', `${PY}\n\ndef unused():\n    return launch()\n`, /def unused[\s\S]*/, ''],
    ['a.py', `${PY}\n\nclass Old:\n    def __init__(self):\n        launch()\n`, /class[\s\S]*/, ''],
    ['a.js', 'class A extends B {\n  #old() { launch(); }\n}\n', /.*old.*/, ''],
    ['a.go', `${GO}\nfunc unused() { launch() }\n`, /func unused.*/, ''],
  ],
  behaviour: [
    ['a.js', JS, 'prices.length', 'prices.length + 1 /* only a comment */'],
    ['a.js', JS, 'no prices', 'no cart'],
    ['a.js', JS, /.*throw.*/, ''],
    ['a.js', JS, '  if', '  // if'],
    ['a.js', JS, 'return round', 'return\n round'],
    ['a.js', JS, './util.js', './other.js'],
    ['a.js', JS, 'export', "import './patch.js';\nexport"],
    ['a.js', JS, 'export', 'export const extra = 1;\nexport'],
    ['a.js', JS, '}\n', ''],
    ['a.js', `${JS}const server = listen();\n`, /const server.*/, ''],
    ['a.js', `${JS}app.get('/', () => 1);\n`, /app.get.*/, ''],
    ['a.js', 'function a() { return b(); }\nfunction b() { return 1; }\n', /function b.*/, ''],
    ['a.js', 'function a() {\n  const b = launch();\n  return 1;\n}\n', /.*const.*/, ''],
    ['a.js', JS, '  return', '  console.log(prices.pop());\n  return'],
    ['a.js', JS, '  return', '  console.log(count++);\n  return'],
    ['a.js', JS, '  return', `  console.log(\`$\{(count = 1)}\`);\n  return`],
    ['a.js', JS, '  return', '  console.log(1); launch();\n  return'],
    ['a.js', JS, '  return', '  console.log(1) || launch();\n  return'],
    ['a.js', "const minVersion = '1.2.3';\n", '3', '4'],
    ['a.js', 'const version = 1;\n', '1', '2'],
    ['a.ts', JS, 'export', 'enum Size { Small }\nexport'],
    ['a.py', PY, '    return 1', '        return 1'],
    ['a.py', PY, '    return 1', '    print(prices, file=report)\n    return 1'],
    ['a.py', `${PY}\n\n@app.route("/")\ndef home():\n    return 1\n`, /@app[\s\S]*/, ''],
    ['__init__.py', PY, 'import os', 'import os\nfrom .tax import tax'],
    ['a.go', GO, '\treturn', '\tlog.Fatal("a")\n\treturn'],
    ['a.go', GO, 'func', 'import _ "embed"\n\nfunc'],
    ['a.jsx', JSX, '{n} now', '{n * 2} now'],
    ['a.jsx', JSX, 'title="a"', 'title="b"'],
    ['a.jsx', JSX, 'now', '<b>now</b>'],
    ['a.vue', VUE, 'n > 1', 'n > 2'],
    ['a.vue', VUE, '{{ n }}', '{{ n + 1 }}'],
    ['a.vue', VUE, 'n = 1', 'n = 2'],
    ['a.html.erb', ERB, 'if paid', 'unless paid'],
    ['a.html.erb', ERB, '"x"', '"y"'],
    ['a.js.erb', 'pay(<%= n %>);', 'pay', 'refund'],
    ['a.cshtml', '<b>@Model.Total</b>', 'Total', 'Tax'],
    ['a.php', '<a href="/a">Buy</a><?php echo $n; ?>', '/a"', '/b"'],
    ['a.tsx', STYLED, 'gap', 'launch()'],
    ['a.js', 'const q = gql`query { a }`;', '{ a', '{ b'],
    ['a.js', 'const q = sql`select 1`;', '1', '2'],
    ['a.js', 'class A extends B {\n  save() { audit(); }\n}\n', /.*save.*/, ''],
    ['a.py', 'class A(B):\n    x = 1\n    def clean(self):\n        check()\n', / {4}def[\s\S]*/, ''],
    ['a.js', 'export default {\n  name: 1,\n  mounted() { load(); },\n};\n', /.*mounted.*/, ''],
    ['settings.py', 'DEBUG = False\nSSL_ONLY = True\n', 'SSL_ONLY = True', ''],
    ['a.js', "if (version == '1.2.3') launch();", '3', '4'],
    ['a.js', "const conversion = '1.5';", '5', '6'],
    ['a.js', JS, '  return', '  if (launch()) console.log(1);\n  return'],
    ['a.sh', 'cat <<EOF\n# a\nEOF\n', '# a', '# b'],
    ['a.c', C, 'MAX 1', 'MAX 2'],
    ['a.sh', SH, '# b', '# c'],
    ['a.sh', SH, '/bin/sh', '/bin/bash'],
    ['a.sh', SH, 'fi', '  echo "$1"\nfi'],
    ['a.hs', 'a = do\n  b\n  c\n', '  c', 'c'],
  ],
};

describe.each(Object.entries(ROWS))('%s', (kind, rows) => {
  test.each(rows.map(([path, text, from, to]) => [path, to || `without ${from}`, text, text.replace(from, to)]))(
    '%s: %j',
    async (path, _, before, after) => {
      expect(after).not.toBe(before);
      expect((await natureOfChange(path, before, after)).kind).toBe(kind);
    },
  );
});

test.each([
  [true, '// Code generated by protoc-gen-go. DO NOT EDIT.\npackage a'],
  [true, '# -*- coding: utf-8 -*-\r\n# Generated by the protocol buffer compiler.  DO NOT EDIT!\r\n'],
  [true, '\uFEFF/**\n * This file was auto-generated by openapi-typescript.\n */'],
  [true, '/*\nCopyright\n\n@generated\n*/'],
  [true, '// <auto-generated />'],
  [false, '// Makes the ids that are generated by the server.'],
  [false, "const header = '// Code generated by gen. DO NOT EDIT.';"],
  [false, 'launch();\n// @generated'],
  [false, '/*\n * MIT\n */\nwrite("// @generated");'],
])('a generated header is %s in %j', (found, text) => expect(generatedHeader(text) !== undefined).toBe(found));
