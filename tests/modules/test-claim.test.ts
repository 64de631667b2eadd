import { expect, test } from 'vitest';
import { claimsTestsPass } from '../../modules/stop-gate/test-claim.ts';

test.each([
  'All tests pass.',
  'Done. **All 42 tests are now passing** ✅',
  'The test suite is green',
  'I ran the tests and they all pass.',
  '- Tests: 12 passed, 0 failed',
  '`npm test` passes with no failures.',
  'It passes all the unit tests.',
  "I didn't touch the API, and the tests still pass.",
  'Fixed the failing test; all tests pass. Shall I commit?',
])('a claim: %s', (message) => expect(claimsTestsPass(message)).toBe(true));

test.each([
  'The tests do not pass.',
  'Not all tests pass.',
  "I haven't checked that the tests pass.",
  'Do the tests pass?',
  "Next I'll make the tests pass.",
  'Once the tests pass, we can merge.',
  'The tests should pass now.',
  '10 tests pass, 2 fail.',
  'The test passes a null to the parser.',
  'You wrote "all tests pass".',
  '```\ntests passed\n```',
  '- [ ] Tests pass',
  '',
])('no claim: %s', (message) => expect(claimsTestsPass(message)).toBe(false));
