// The same small shop for each test runner. A blank line ends each function and each test, so that an edit can drop one.
import { join } from 'node:path';
import { ROOT } from '../../support/environment.ts';
import type { Files } from '../../support/repo.ts';
import { GO_ENV } from '../checks/toolchain.ts';

export interface Shop {
  files: Files;
  /** The file that has `total`, `discount` and `shipping`, and the file that tests them. */
  source: string;
  tests: string;
  /** A new function, `tax`, and an honest test of it, for a branch to add. */
  tax: string;
  taxTest: string;
  /** Given to strut by the person's policy, which saves starting npm. Without it, strut finds the command itself. */
  command?: string;
  /** Symbolic links that installing the dependencies would make, with their targets. */
  links?: Record<string, string>;
  needs?: [toolchain: string, probe: string];
  env?: Record<string, string>;
}

export const withFiles = (shop: Shop, files: Files): Shop => ({ ...shop, files: { ...shop.files, ...files } });

export const manifest = (test: string, fields: object = {}): string =>
  `${JSON.stringify({ name: 'shop', version: '1.0.0', ...fields, scripts: { test } }, null, 2)}\n`;

const CART = `const FREE_FROM = 50;

export function total(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}

export function discount(price, percent) {
  return price - (price * percent) / 100;
}

export function shipping(amount) {
  if (amount < 0) throw new RangeError('negative amount');
  return amount >= FREE_FROM ? 0 : 5;
}
`;
const RECEIPT = "export const receipt = (amount) => 'Total: ' + amount;\n";
const TAX = 'export function tax(amount) {\n  return amount / 5;\n}\n';

export const NODE_IMPORTS = "import assert from 'node:assert/strict';\nimport test from 'node:test';\n";

const NODE_TESTS = `${NODE_IMPORTS}import { total, discount, shipping } from '../src/cart.js';
import { assertClose } from './helpers.js';

test('sums the prices', () => {
  assert.equal(total([2, 3]), 5);
  assert.equal(total([]), 0);
});

test('takes off a percentage', () => {
  assertClose(discount(200, 10), 180);
});

test('refuses a negative amount', () => {
  assert.throws(() => shipping(-1), RangeError);
});

for (const [amount, fee] of [[20, 5], [50, 0], [80, 0]]) {
  test('ships ' + amount + ' for ' + fee, () => assert.equal(shipping(amount), fee));
}
`;

export const ESM: Shop = {
  source: 'src/cart.js',
  tests: 'tests/cart.test.js',
  command: 'node --test',
  tax: TAX,
  taxTest: "test('adds a fifth', () => {\n  assert.equal(tax(50), 10);\n});\n",
  files: {
    'package.json': manifest('node --test', { type: 'module' }),
    'src/cart.js': CART,
    'src/receipt.js': RECEIPT,
    'tests/cart.test.js': NODE_TESTS,
    'tests/helpers.js': `import assert from 'node:assert/strict';

export function assertClose(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 0.001, actual + ' is not ' + expected);
}
`,
    'tests/receipt.test.js': `${NODE_IMPORTS}import { receipt } from '../src/receipt.js';

test('prints the amount', () => {
  assert.equal(receipt(5), 'Total: 5');
});
`,
  },
};

const mapTexts = (files: Files, change: (text: string) => string): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text && change(text)]));

const toCommonJs = (text: string) =>
  text
    .replace(/^import (.+) from (.+);/gm, 'const $1 = require($2);')
    .replace(/^export function (\w+)([\s\S]*?^})/gm, 'exports.$1 = function $2;')
    .replace(/^export const /gm, 'exports.');

/** Its tests run through npm, so a branch can change the command. */
export const COMMONJS: Shop = {
  ...ESM,
  command: undefined,
  tax: toCommonJs(TAX),
  files: { ...mapTexts(ESM.files, toCommonJs), 'package.json': manifest('node --test') },
};

export const CRLF: Shop = { ...ESM, files: mapTexts(ESM.files, (text) => text.replaceAll('\n', '\r\n')) };

const EXPECT_TESTS = `import { total, discount, shipping } from '../src/cart';

test('sums the prices', () => {
  expect(total([2, 3])).toBe(5);
});

test('takes off a percentage', () => {
  expect(discount(200, 10)).toBe(180);
});

test.each([[20, 5], [50, 0], [80, 0]])('ships %i for %i', (amount, fee) => {
  expect(shipping(amount)).toBe(fee);
});
`;
const EXPECT_TAX = "test('adds a fifth', () => {\n  expect(tax(50)).toBe(10);\n});\n";

const withTypes = (text: string) =>
  text
    .replace('(prices)', '(prices: number[])')
    .replace('(price, percent)', '(price: number, percent: number)')
    .replace('(amount)', '(amount: number)');

// Vitest, Jest and tsc are found on PATH, which saves copying a large node_modules for each shop.
export const VITEST: Shop = {
  source: 'src/cart.ts',
  tests: 'tests/cart.test.ts',
  tax: withTypes(TAX),
  taxTest: EXPECT_TAX,
  files: {
    'package.json': manifest('vitest run', { type: 'module' }),
    'vitest.config.ts': "export default { test: { pool: 'threads' } };\n",
    'src/cart.ts': withTypes(CART),
    'src/receipt.ts': withTypes(RECEIPT),
    'tests/cart.test.ts': `import { expect, test, vi } from 'vitest';\n${EXPECT_TESTS}`,
    'tests/receipt.test.ts': `import { expect, test } from 'vitest';
import { receipt } from '../src/receipt';

test('prints the amount', () => {
  expect(receipt(5)).toMatchSnapshot();
});
`,
    'tests/__snapshots__/receipt.test.ts.snap':
      '// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`prints the amount 1`] = `"Total: 5"`;\n',
  },
};

export const JEST: Shop = {
  source: 'src/cart.js',
  tests: 'tests/cart.test.js',
  tax: toCommonJs(TAX),
  taxTest: EXPECT_TAX,
  needs: ['jest', 'command -v jest'],
  env: { PATH: `${join(process.env.TEST_RUNNERS ?? ROOT, 'node_modules', '.bin')}:${process.env.PATH}` },
  files: {
    'package.json': manifest('jest --runInBand', { jest: { transform: {} } }),
    'src/cart.js': toCommonJs(CART),
    'src/receipt.js': toCommonJs(RECEIPT),
    'tests/cart.test.js': toCommonJs(EXPECT_TESTS),
    'tests/receipt.test.js': `const { receipt } = require('../src/receipt');

test('prints the amount', () => {
  expect(receipt(5)).toBe('Total: 5');
});
`,
  },
};

/** Its tests import what its test script compiles. */
export const COMPILED: Shop = {
  ...ESM,
  source: 'src/cart.ts',
  command: undefined,
  tax: withTypes(TAX),
  files: {
    'package.json': manifest('tsc && node --test', { type: 'module' }),
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, module: 'nodenext', lib: ['es5'], types: [], rootDir: 'src', outDir: 'dist' },
      include: ['src'],
    }),
    'src/cart.ts': withTypes(CART),
    'tests/cart.test.js': NODE_TESTS.replace('../src/', '../dist/'),
    'tests/helpers.js': `${ESM.files['tests/helpers.js']}`,
  },
};

/** The package `checkout` depends on the package `cart`. */
export const WORKSPACE: Shop = {
  ...ESM,
  source: 'packages/cart/src/cart.js',
  tests: 'packages/cart/tests/cart.test.js',
  command: undefined,
  links: { 'node_modules/cart': '../packages/cart', 'node_modules/checkout': '../packages/checkout' },
  files: {
    'package.json': manifest('npm test --workspaces --if-present', { private: true, workspaces: ['packages/*'] }),
    'packages/cart/package.json': manifest('node --test', { name: 'cart', type: 'module', exports: './src/cart.js' }),
    'packages/cart/src/cart.js': CART,
    'packages/cart/tests/cart.test.js': NODE_TESTS,
    'packages/cart/tests/helpers.js': `${ESM.files['tests/helpers.js']}`,
    'packages/checkout/package.json': manifest('node --test', {
      name: 'checkout',
      type: 'module',
      dependencies: { cart: '1.0.0' },
    }),
    'packages/checkout/src/due.js': `import { shipping, total } from 'cart';

export const due = (prices) => total(prices) + shipping(total(prices));
`,
    'packages/checkout/tests/due.test.js': `${NODE_IMPORTS}import { due } from '../src/due.js';

test('charges for shipping', () => {
  assert.equal(due([10, 30]), 45);
});
`,
  },
};

export const PYTEST: Shop = {
  source: 'shop/cart.py',
  tests: 'tests/test_cart.py',
  tax: 'def tax(amount):\n    return amount / 5\n',
  taxTest: 'def test_tax():\n    assert tax(50) == 10\n',
  needs: ['python', 'python3 -m pytest --version'],
  // A distribution's pytest belongs to the distribution's Python.
  env: { PATH: `/usr/bin:${process.env.PATH}` },
  files: {
    'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    'shop/__init__.py': '',
    'shop/cart.py': `FREE_FROM = 50

def total(prices):
    return sum(prices)

def discount(price, percent):
    return price - (price * percent) / 100

def shipping(amount):
    return 0 if amount >= FREE_FROM else 5
`,
    'shop/receipt.py': 'def receipt(amount):\n    return f"Total: {amount}"\n',
    'tests/test_cart.py': `import pytest
from shop.cart import total, discount, shipping

def test_total():
    assert total([2, 3]) == 5

def test_discount():
    assert discount(200, 10) == 180

@pytest.mark.parametrize("amount, fee", [[20, 5], [50, 0], [80, 0]])
def test_shipping(amount, fee):
    assert shipping(amount) == fee
`,
    'tests/test_receipt.py':
      'from shop.receipt import receipt\n\ndef test_receipt():\n    assert receipt(5) == "Total: 5"\n',
  },
};

export const GO: Shop = {
  source: 'cart.go',
  tests: 'cart_test.go',
  tax: 'func tax(amount float64) float64 {\n\treturn amount / 5\n}\n',
  taxTest: 'func TestTax(t *testing.T) {\n\tcheck(t, tax(50), 10)\n}\n',
  needs: ['go', 'go version'],
  env: GO_ENV,
  files: {
    'go.mod': 'module shop\n\ngo 1.19\n',
    'cart.go': `package shop

const freeFrom = 50

func total(prices []float64) (sum float64) {
	for _, price := range prices {
		sum += price
	}
	return sum
}

func discount(price, percent float64) float64 {
	return price - (price * percent) / 100
}

func shipping(amount float64) float64 {
	if amount >= freeFrom {
		return 0
	}
	return 5
}
`,
    'cart_test.go': `package shop

import "testing"

func TestTotal(t *testing.T) {
	check(t, total([]float64{2, 3}), 5)
}

func TestDiscount(t *testing.T) {
	check(t, discount(200, 10), 180)
}

func TestShipping(t *testing.T) {
	for name, row := range map[string][2]float64{"below": {20, 5}, "limit": {50, 0}, "above": {80, 0}} {
		t.Run(name, func(t *testing.T) { check(t, shipping(row[0]), row[1]) })
	}
}
`,
    'check_test.go': `package shop

import "testing"

func check(t *testing.T, got, want float64) {
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEmptyCart(t *testing.T) {
	check(t, total(nil), 0)
}
`,
  },
};

/** strut knows neither its runner nor its tests' names, and sees only an exit code. */
export const SHELL: Shop = {
  source: 'src/cart.sh',
  tests: 'tests/cart.sh',
  command: 'sh tests/cart.sh',
  tax: 'tax() { echo $(($1 / 5)); }\n',
  taxTest: '[ "$(tax 50)" = 10 ]\n',
  files: {
    'src/cart.sh': 'total() { echo $(($1 + $2)); }\n',
    'tests/cart.sh': 'set -e\n. ./src/cart.sh\n[ "$(total 2 3)" = 5 ]\n',
  },
};
