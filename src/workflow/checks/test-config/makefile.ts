// The test configuration in a Makefile.

const RULE = /^([^\s:=#][^:=#\n]*):(?![:]?=)(.*(?:\n+\t.*)*)/gm;
const VARIABLE = /^(?:(?:export|override) +)*([\w.-]+) *[:?+!]*=.*/gm;
/** These change how a recipe runs without being named in it. */
const IMPLICIT_VARIABLE = /^(SHELL|\.SHELLFLAGS|MAKEFLAGS|PYTEST_\w+|GOFLAGS|NODE_OPTIONS)$/;
const ABOUT_TESTS = /test|spec|jest|mocha|tox/i;

const wordsOf = (text: string): string[] => text.match(/[\w./-]+/g) ?? [];

/**
 * The `test` rule and those that `command` makes, the rules that they lead to, and the variables that these use.
 * A rule that only builds the code is left out, because new code has to be added to it.
 */
export function makefileTestConfig(source: string, command = ''): string {
  const text = source.replace(/\\\n\s*/g, ' ').replace(/^\s*#.*\n?/gm, '');
  const rules = [...text.matchAll(RULE)].map(([whole, targets = '', rest = '']) => ({ whole, targets, rest }));
  const rulesFor = (words: string[]) =>
    rules.filter(({ targets }) => wordsOf(targets).some((it) => words.includes(it)));
  const madeBy = (lines: string) => wordsOf(lines.match(/(\bg?make|\$[({]MAKE)\b.*/g)?.join(' ') ?? '');

  const roots = rulesFor(['test', ...madeBy(command)]);
  if (!roots.length) return '';
  const reached = new Set([...roots, ...rulesFor(['.IGNORE'])]);
  for (const { rest } of reached) for (const rule of rulesFor(madeBy(`make ${rest}`))) reached.add(rule);

  const variables = [...text.matchAll(VARIABLE)];
  const withVariables = (start: string): string => {
    const parts = new Set([start]);
    for (const part of parts)
      for (const [line, name = ''] of variables)
        if (IMPLICIT_VARIABLE.test(name) || part.includes(`(${name})`) || part.includes(`{${name}}`)) parts.add(line);
    return [...parts].join('\n');
  };
  return [...reached]
    .map((rule) => ({ rule, text: withVariables(rule.whole.replace(/ +##.*/, '')) }))
    .filter(({ rule, text }) => roots.includes(rule) || rule.targets === '.IGNORE' || ABOUT_TESTS.test(text))
    .map(({ text }) => text)
    .join('\n');
}
