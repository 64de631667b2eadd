// The ids of requirements and criteria, as specs write them.

export const SPEC_ID_PATTERN = String.raw`(?:REQ|AC)[-_]?\d{1,6}(?![\p{L}\p{N}]|[.-]\d)`;

const MENTION = new RegExp(
  String.raw`(?<![\p{L}\p{N}-])(${SPEC_ID_PATTERN})(?:\s?(?:\.{2,3}|–|to|through)\s?(${SPEC_ID_PATTERN}))?`,
  'giu',
);
const MAX_RANGE = 50;

export const isRequirementId = (id: string): boolean => /^req/i.test(id);

const numberOf = (id: string) => Number(id.replace(/\D/g, ''));
const idOf = (like: string, number: number) =>
  `${isRequirementId(like) ? 'REQ' : 'AC'}-${`${number}`.padStart(3, '0')}`;

/** The ids in a text, normalised so that `ac-1` is AC-001. A range such as `AC-001 to AC-003` is expanded. */
export function specIdsIn(text: string): string[] {
  const ids = [...text.matchAll(MENTION)].flatMap(([, first = '', last = first]) => {
    const count = numberOf(last) - numberOf(first) + 1;
    return isRequirementId(first) === isRequirementId(last) && count > 0 && count <= MAX_RANGE
      ? Array.from({ length: count }, (_, step) => idOf(first, numberOf(first) + step))
      : [first, last].map((id) => idOf(id, numberOf(id)));
  });
  return [...new Set(ids)];
}

export const withoutSpecIds = (text: string): string => text.replace(MENTION, '');
