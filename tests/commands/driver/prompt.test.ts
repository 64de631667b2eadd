import { expect, test } from 'vitest';
import { findCallForHelp } from '../../../src/commands/driver/prompt.ts';

test.each([
  ['BLOCKED: The test is wrong.', 'BLOCKED: The test is wrong.'],
  ['I wrote two files.\n\n    QUESTION: Which rate?\nThe spec has two.\n', 'QUESTION: Which rate?\nThe spec has two.'],
  ['**BLOCKED:** The test is wrong.', 'BLOCKED: The test is wrong.'],
  ['- **QUESTION**: Which rate?', 'QUESTION: Which rate?'],
  ['## BLOCKED:\nThe test is wrong.', 'BLOCKED: The test is wrong.'],
  ['BLOCKED: none\nQUESTION: Which rate?', 'QUESTION: Which rate?'],
  ['BLOCKED: None of the criteria can be tested.', 'BLOCKED: None of the criteria can be tested.'],
  ['Done.\nBLOCKED: nothing.', undefined],
  ['Done.\n**BLOCKED:** none', undefined],
  ['An order may now have the state BLOCKED: see src/orders.js.', undefined],
  ['Blocked: users get a 403.', undefined],
])('the reply %j asks the person %j', (reply, call) => {
  expect(findCallForHelp(reply)).toBe(call);
});
