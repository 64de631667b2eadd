import type { FileClass } from './policy/policy.ts';
import type { FileClassifier } from './repo/file-class.ts';
import { splitInlineTests, supportsInlineTests } from './repo/inline-tests.ts';

export interface ChangeClass {
  class?: FileClass;
  touchesTests: boolean;
}

const withoutWhitespace = (text: string) => text.replace(/\s+/g, '');

/** The file class of one change. `before` reads the old text and `beforeStart` just its start; each is called only if needed. */
export async function classifyChange(
  classOf: FileClassifier,
  path: string,
  before: () => Promise<string>,
  after?: string,
  beforeStart = before,
): Promise<ChangeClass> {
  let fileClass = classOf(path, after);
  if (fileClass !== classOf(path, '#!')) fileClass = classOf(path, await beforeStart());
  if (fileClass !== 'source' || after === undefined || !supportsInlineTests(path)) {
    return { class: fileClass, touchesTests: fileClass === 'test' };
  }
  const [old, fresh] = [splitInlineTests(path, await before()), splitInlineTests(path, after)];
  const touchesTests = withoutWhitespace(old.tests) !== withoutWhitespace(fresh.tests);
  const isTestOnly = touchesTests && withoutWhitespace(old.code) === withoutWhitespace(fresh.code);
  return { class: isTestOnly ? 'test' : 'source', touchesTests };
}
