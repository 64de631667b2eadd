import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PathRelocator } from '../../../../src/workflow/checks/copy/path-relocator.ts';
import { Repo } from '../../../support/repo.ts';
import { scratchDir } from '../../../support/scratch.ts';

test.each([
  ['#!/my shop/.venv/bin/python', '#!/the copy/.venv/bin/python'],
  ['"file:///my%20shop/lib"', '"file:///the%20copy/lib"'],
  ['/usr/bin:/my shop/bin:/my shop', '/usr/bin:/the copy/bin:/the copy'],
  ['-I/my shop/include', '-I/the copy/include'],
  ['/my shopping /my shop.git /other/my shop https://host/my shop', undefined],
])('the paths in %s are re-pointed', (text, expected = text) => {
  const relocator = new PathRelocator();
  relocator.add('/my shop', '/the copy');
  expect(relocator.relocateText(text)).toBe(expected);
});

test('a path that reaches the project through a link is re-pointed', () => {
  const { dir } = new Repo(scratchDir()).put({ 'real/a': '' }).link('alias', 'real');
  const relocator = new PathRelocator();
  relocator.add(join(dir, 'real'), '/copy');
  expect(relocator.relocateText(`'${dir}/alias/src'`)).toBe("'/copy/src'");
});
