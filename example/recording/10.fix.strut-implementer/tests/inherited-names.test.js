import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('AC-002 a name that every object has is no code', () => {
  assert.throws(() => total([], 'constructor'), RangeError);
});
