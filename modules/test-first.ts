import { defineModule, refuse, testPathFor, write } from 'strut/module';

export default defineModule({
  id: 'test-first',
  description: 'Source is written only after a test has gained a line on the branch.',
  on: ['PreToolUse'],
  async check({ changesTo }) {
    for (const { checkout, files } of await changesTo('source')) {
      const written = files.find(({ action }) => action === 'write');
      if (!written || (await checkout.hasNewTest())) continue;
      return refuse(
        `No test has been added on this branch, so ${written.path} has to wait. A new case in any test file counts.`,
        write(testPathFor(written.path), 'a test that fails without this change'),
      );
    }
  },
});
