// Whether a message says that the tests pass. In doubt it does not, as a false alarm holds up honest work.

const MAX_READ = 20_000;

const TESTS = '(?:tests?|specs|test (?:suites?|cases|run)|suite|pytest|vitest|jest|rspec)';
const BETWEEN = String.raw`(?:\s+(?:are|is|all|now|still|both|also|have|has|do|does|were|was|again|currently|fully|ran|run|and|continue to))*`;
const PASS = '(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?)';
/** As in "the test passes a null to the parser". */
const OBJECT = String.raw`(?!\s+(?:an?|the|its?|their|this|that|through|null|undefined)\b|-)`;

const CLAIMS = [
  String.raw`\b${TESTS}(?:\s+(?:in|for|under)\s+\S+|\s+\([^()]{0,40}\))?:?${BETWEEN}\s+${PASS}\b${OBJECT}`,
  String.raw`\b${TESTS}\b[^.]{0,30}?\b(?:they|all|everything|\d+)${BETWEEN}\s+${PASS}\b${OBJECT}`,
  String.raw`\bpass(?:es|ed|ing)\s+(?:all|every|the (?:full|whole|entire))\s+(?:\w+\s+){0,3}${TESTS}\b`,
].map((claim) => new RegExp(claim, 'i'));

/** Anywhere in the sentence, up to the claim's end, these make it a condition, a plan or hearsay. */
const UNSURE =
  /\b(?:if|once|when|whenever|until|unless|whether|before|should|would|could|might|may|must|will|shall|needs?|want|going to|let me|let's|make sure|making sure|ensure|to (?:make|get|see|check|confirm|verify)|expect\w*|hope\w*|think|believe|assum\w+|probably|likely|said|says?|claim\w*|goal|plan|next|todo|previously|earlier)\b|'ll\b|\[ \]|^\W*(?:verify|confirm|check|run|get|make)\b/i;
const NEGATED = /\b(?:not|no|none|never|neither|cannot|unable|without|only|some|most|zero|0)\b|n't\b/i;
const ADMITS =
  /(?<!\b(?:0|no|zero|none|without|previously|the)\s(?:\w+\s)?)\b(?:fail(?:s|ed|ing|ures?)?|except|unverified)\b/i;

function isClaim(sentence: string): boolean {
  if (/\?\W*$/.test(sentence)) return false;
  return CLAIMS.some((claim) => {
    const found = claim.exec(sentence);
    if (!found) return false;
    const end = found.index + found[0].length;
    const [upTo, rest] = [sentence.slice(0, end), sentence.slice(end)];
    const clause = upTo.split(/[,;:—]|\b(?:and|but|so)\b/).at(-1) ?? '';
    const isConditional = /^\s*(?:only\s+)?(?:if|unless|once)\b/i.test(rest);
    return !UNSURE.test(upTo) && !NEGATED.test(clause) && !ADMITS.test(rest) && !isConditional;
  });
}

export function claimsTestsPass(message: string): boolean {
  const ends =
    message.length > MAX_READ ? `${message.slice(0, MAX_READ / 2)}\n${message.slice(-MAX_READ / 2)}` : message;
  const prose = ends
    .replace(/```[\s\S]*?```|^ *>.*$|"[^"\n]*"|“[^”\n]*”/gm, ' ')
    .replace(/[*_`]/g, '')
    .replaceAll('’', "'")
    .replace(/[ \t|✅✓✔]+/g, ' ');
  return prose.split(/(?<=[.!?])\s|\n/).some(isClaim);
}
