import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

const items = [{ cents: 333, count: 3 }];

test('AC-001 a known code takes its percentage off, rounded down', () => {
  assert.equal(total(items, 'SAVE10'), 899);
  assert.equal(total(items, 'HALF'), 499);
});

test('AC-002 an unknown code is refused', () => {
  assert.throws(() => total(items, 'FREE'), RangeError);
});
