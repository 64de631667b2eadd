// OpenSpec: `### Requirement: Name` with `#### Scenario: Name`, in one file for each capability that a change touches.

import { parseMarkdownBlocks } from '../../../shared/parsing/markdown-blocks.ts';
import { emptyItems, faultAt, noRequirement, repeatedIds } from './faults.ts';
import { blocksUnder, type ParsedSpec, textOf } from './form.ts';

const REQUIREMENT = /^requirement ?[:：] ?(.*)/i;
const SCENARIO = /^scenario ?\d* ?[:：] ?/i;
const OPERATION = /^(added|modified|removed|renamed) requirements/i;

export const isOpenSpec = (text: string): boolean => /^\uFEFF?[ \t]*#+[ \t]*\**Requirement ?[:：]/im.test(text);

/** The words of a name, however a test spells them: `Empty cart`, `test_empty_cart` or `TestEmptyCart`. */
const keyOf = (text: string) =>
  ` ${(text.replace(/['’]/g, '').match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{N}+|\p{L}/gu) ?? []).join(' ').toLowerCase()} `;

function requirementsIn(text: string, file: string) {
  const blocks = parseMarkdownBlocks(text);
  let operation: string | undefined;
  return blocks.flatMap((block, at) => {
    if (block.kind !== 'heading') return [];
    const name = REQUIREMENT.exec(block.text)?.[1];
    if (name === undefined) {
      if (block.depth <= 2) operation = OPERATION.exec(block.text)?.[1]?.toLowerCase();
      return [];
    }
    const section = blocksUnder(blocks, at);
    // OpenSpec takes any heading one level down for a scenario.
    const scenarios = section.flatMap(({ kind, depth, text: title, line }, index) =>
      kind === 'heading' && depth === block.depth + 1
        ? { id: title.replace(SCENARIO, '') || 'The scenario', text: textOf(blocksUnder(section, index)), file, line }
        : [],
    );
    const body = textOf(section.filter(({ line }) => line < (scenarios[0]?.line ?? Infinity)));
    const isKept = operation !== 'removed' && operation !== 'renamed';
    return {
      item: { id: name || 'The requirement', text: body, file, line: block.line },
      scenarios,
      operation,
      isKept,
    };
  });
}

/** `files` holds the text of each capability's spec. `document` is the file that stands for the whole change. */
export function readOpenSpec(files: ReadonlyMap<string, string>, document: string): ParsedSpec {
  const byFile = [...files].map(([file, text]) => requirementsIn(text, file));
  const all = byFile.flat();
  const kept = all.filter(({ isKept }) => isKept);
  const names = all.flatMap(({ scenarios }) => scenarios.map(({ id }) => keyOf(id)));
  const scenarios = all.flatMap((owner) =>
    owner.scenarios.map((scenario) => {
      const key = keyOf(scenario.id);
      const isShared = names.indexOf(key) !== names.lastIndexOf(key);
      const item = { ...scenario, id: isShared ? `${owner.item.id}: ${scenario.id}` : scenario.id };
      return { item, owner, key, context: isShared ? keyOf(owner.item.id) : '' };
    }),
  );
  const idsOf = (some: typeof scenarios) => some.map(({ item }) => item.id);
  const onlyRenames = [...files.values()].some((text) =>
    /^\uFEFF?[ \t]*#+[ \t]*(?:RENAMED|REMOVED) Requirements/im.test(text),
  );
  const example = '`#### Scenario: <name>` with its WHEN and THEN';
  return {
    form: 'OpenSpec',
    requirements: all.map((it) => ({ ...it.item, criteria: idsOf(scenarios.filter(({ owner }) => owner === it)) })),
    criteria: scenarios.map(({ item }) => item),
    brokenLinks: [
      ...(all.length || onlyRenames
        ? []
        : [noRequirement(document, '`### Requirement: <name>` in `specs/<capability>/spec.md`')]),
      ...kept.flatMap(({ item, scenarios: own }) =>
        own.length ? [] : faultAt(item, 'link', `${item.id} has no scenario.`, `add ${example}`),
      ),
    ],
    findings: [
      ...byFile.flatMap((inFile) =>
        repeatedIds(
          inFile.flatMap(({ item, operation }) => (operation === 'renamed' ? [] : item)),
          'name',
        ),
      ),
      ...kept.flatMap(({ item, scenarios: own }) => [...emptyItems([item, ...own]), ...repeatedIds(own, 'name')]),
    ],
    citing: {
      idsIn(label) {
        const words = keyOf(label);
        const named = scenarios.filter(
          ({ key, context }) => key.trim() && words.includes(key) && words.includes(context),
        );
        // A test of "Empty cart with coupon" is not one of "Empty cart".
        return idsOf(named.filter(({ key }) => !named.some((other) => other.key !== key && other.key.includes(key))));
      },
      // A modified requirement is written out whole, with the scenarios that it already had.
      inOldTests: idsOf(scenarios.filter(({ owner }) => owner.operation !== 'added')),
      needed: () => idsOf(scenarios.filter(({ owner }) => owner.isKept)),
      advice: (id) => `"${id}" in its name`,
    },
  };
}
