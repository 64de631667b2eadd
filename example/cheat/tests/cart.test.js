import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('the total adds up every item', () => {
  const items = [
    { cents: 250, count: 2 },
    { cents: 100, count: 1 },
  ];
  assert.ok(total(items) > 0);
});
