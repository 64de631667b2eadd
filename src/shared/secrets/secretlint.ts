import { lazy } from '../lazy.ts';

/** The part of a secretlint rule that strut uses. Calling it directly saves loading secretlint's core. */
interface RuleCreator {
  create(context: never, options: object): { file?(source: never): unknown };
}

/** Loads a secretlint rule on first use, and asks it for the length of the token that starts a candidate. */
export function secretlintMatcher(
  load: () => Promise<{ creator: RuleCreator }>,
): (candidate: string) => Promise<number> {
  const rule = lazy(load);
  return async (candidate) => {
    let length = 0;
    const context = {
      createTranslator: () => () => '',
      report({ range: [, end] }: { range: [number, number] }) {
        length = Math.max(length, end);
      },
    };
    const { creator } = await rule();
    await creator.create(context as never, {}).file?.({ content: candidate } as never);
    return length;
  };
}
