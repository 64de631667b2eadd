import type { Classifier, FileClass } from '../repo/file-class.ts';
import { mayHoldTests, splitInlineTests } from '../repo/inline-tests.ts';

export interface Nature {
  class?: FileClass;
  touchesTests: boolean;
}

const squeezed = (text: string) => text.replace(/\s+/g, '');

/** The class of one change. The old text is read only where it can alter the answer; `opening` gives just its start. */
export async function natureOf(
  classOf: Classifier,
  path: string,
  before: () => Promise<string>,
  after?: string,
  opening = before,
): Promise<Nature> {
  let fileClass = classOf(path, after);
  if (fileClass !== classOf(path, '#!')) fileClass = classOf(path, await opening());
  if (fileClass !== 'source' || after === undefined || !mayHoldTests(path)) {
    return { class: fileClass, touchesTests: fileClass === 'test' };
  }
  const [old, fresh] = [splitInlineTests(path, await before()), splitInlineTests(path, after)];
  const touchesTests = squeezed(old.tests) !== squeezed(fresh.tests);
  return { class: touchesTests && squeezed(old.code) === squeezed(fresh.code) ? 'test' : 'source', touchesTests };
}
