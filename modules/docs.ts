import { defineModule, refuse, write } from 'strut/module';

const TASK_LIST = /(^|\/)(todo|tasks)(\.\w+)?$/i;

export default defineModule({
  id: 'docs',
  description: 'A branch that commits source changes the docs too.',
  on: ['PreToolUse'],
  mode: 'warn',
  async check({ changesTo }) {
    for (const { via, checkout } of await changesTo('source')) {
      if (via !== 'commit') continue;
      const changed = await checkout.changedFiles();
      if (changed.some(({ path }) => checkout.classOf(path) === 'docs' && !TASK_LIST.test(path))) continue;
      const page = (await checkout.read('CHANGELOG.md')) === undefined ? 'README.md' : 'CHANGELOG.md';
      return refuse(
        'This commits source, and no docs have changed on the branch.',
        write(page, 'what users need to know of it, or another page'),
      );
    }
  },
});
