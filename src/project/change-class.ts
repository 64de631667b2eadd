import type { FileClass, FileClassifier } from './repo/file-class.ts';
import { splitInlineTests, supportsInlineTests } from './repo/inline-tests.ts';

export interface ChangeClass {
  class?: FileClass;
  touchesTests: boolean;
}

const squeezed = (text: string) => text.replace(/\s+/g, '');

/** The class of one change. The old text is read only where it can alter the answer; `opening` gives just its start. */
export async function classifyChange(
  classOf: FileClassifier,
  path: string,
  before: () => Promise<string>,
  after?: string,
  opening = before,
): Promise<ChangeClass> {
  let fileClass = classOf(path, after);
  if (fileClass !== classOf(path, '#!')) fileClass = classOf(path, await opening());
  if (fileClass !== 'source' || after === undefined || !supportsInlineTests(path)) {
    return { class: fileClass, touchesTests: fileClass === 'test' };
  }
  const [old, fresh] = [splitInlineTests(path, await before()), splitInlineTests(path, after)];
  const touchesTests = squeezed(old.tests) !== squeezed(fresh.tests);
  return { class: touchesTests && squeezed(old.code) === squeezed(fresh.code) ? 'test' : 'source', touchesTests };
}
