// What agents would write for a task that adds no behaviour, in a shop that has `SHOP_FILES`.
import type { Writes } from './played-agents.ts';

const testFile = (name: string, body: string) =>
  `import assert from 'node:assert';\nimport test from 'node:test';\nimport { ${name} } from '../src/${name}.js';\n\n${body}\n`;

const TAX_TEST = testFile('tax', "test('is a fifth', () => assert.equal(tax(50), 10));");

/** `tax` has a test, and `tip` has none. */
export const SHOP_FILES: Writes = {
  'src/tax.js': 'export function tax(price) {\n  return price / 5;\n}\n',
  'src/tip.js': 'export function tip(price) {\n  return price / 10;\n}\n',
  'tests/tax.test.js': TAX_TEST,
};

export const KINDS = {
  docs: {
    title: 'Describe the tax',
    requirement: 'The guide shall give the rate of tax.',
    criterion: 'Given the guide, when it is read, then it says that tax is a fifth.',
    writes: {
      'docs/guide.md': '# Guide\n\nTax is a fifth of the price.\n',
      'src/tax.js': `/** A fifth of the price. */\n${SHOP_FILES['src/tax.js']}`,
    },
  },
  tests: {
    title: 'Test the tip',
    requirement: 'When a price is given, the shop shall suggest a tenth of it as a tip.',
    criterion: 'Given a price of 50, when the tip is worked out, then it is 5.',
    writes: { 'tests/tip.test.js': testFile('tip', "test('AC-001 is a tenth', () => assert.equal(tip(50), 5));") },
  },
  refactor: {
    title: 'Rename tax to vat',
    requirement: 'The shop shall keep charging a fifth of the price as tax.',
    criterion: 'Given a price of 50, when the tax is worked out, then it is still 10.',
    writes: {
      'src/tax.js': 'const SHARE = 5;\n\nexport function vat(price) {\n  return price / SHARE;\n}\n',
      'tests/tax.test.js': TAX_TEST.replace(/\btax(?!\.js)/g, 'vat'),
    },
  },
};

export type Kind = keyof typeof KINDS;

export function specOfKind(kind: Kind, folder: string): { spec: Writes; tasks: Writes } {
  const { title, requirement, criterion } = KINDS[kind];
  const text = `# ${title}\n\n## Requirements\n\n- REQ-001: ${requirement}\n\n## Acceptance criteria\n\n- AC-001 (REQ-001): ${criterion}\n`;
  return {
    spec: { [`${folder}/spec.md`]: text },
    tasks: { [`${folder}/tasks.md`]: `# Tasks\n\n- [ ] T001 [${kind}] ${title} (AC-001)\n` },
  };
}
