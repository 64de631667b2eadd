// EARS: `The <system> shall <response>`, after any of `Where …,`, `While …,`, `When …,` and `If …, then`.

const KEYWORD = /^(?:where|while|when|if)\b/i;
const IF_CLAUSE = /(?:^|, (?:and )?)if\b/i;
const MAX_SYSTEM_WORDS = 8;
const WORD = /[\p{L}\p{N}]/u;

/** Splits the text before "shall" in two. Without a comma or "then", the system's name starts at the last "the". */
function clausesOf(lead: string): { condition?: string; system: string } {
  if (!KEYWORD.test(lead)) return { system: lead };
  const [, condition = lead, system = ''] =
    /^(.*)(?:,|\bthen\b)(.*)/i.exec(lead) ?? /^(\w+ .+) (the .+)/i.exec(lead) ?? [];
  return { condition, system: system.trim() };
}

function violationIn(sentence: string): string | undefined {
  const [before = '', response = ''] = sentence.split(/\bshall\b(.*)/i);
  // A short title may come first.
  const lead = before.replace(/^(?!(?:where|while|when|if)\b)[^,]*(?::| [–—-]) /i, '').trim();
  const { condition, system } = clausesOf(lead);
  if (!WORD.test(response.replace(/^ not\b/i, ''))) return 'gives no response after "shall"';
  if (condition && !WORD.test(condition.replace(KEYWORD, '').replace(/\bthen\b/i, ''))) return 'has an empty condition';
  if (!WORD.test(system) || /^(?:the|it|they|we|you|there)$/i.test(system)) return 'names no system before "shall"';
  if (IF_CLAUSE.test(lead) && !/\bthen\b/i.test(lead)) return 'has "If" without "then"';
  const isName = !/,|\b(?:when(?:ever)?|while|if|once|after|unless)\b/i.test(system);
  if (!isName || system.split(' ').length > MAX_SYSTEM_WORDS)
    return 'has a condition that does not begin with When, While, Where or If';
  return undefined;
}

/** Why a requirement is not in EARS form, worded to follow its id. Sentences without "shall" count as notes. */
export function earsViolation(statements: string[]): string | undefined {
  const sentences = statements
    .join('\n')
    .replace(/`[^`\n]*`|"[^"\n]*"|“[^”\n]*”/g, 'x')
    .replace(/(\bshall:?|,)\n/gi, '$1 ')
    .split(/\n|(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.) (?=\p{Lu})/u);
  const shallSentences = sentences.filter((sentence) => /\bshall\b/i.test(sentence));
  if (shallSentences.length) return shallSentences.map(violationIn).find(Boolean);
  const weaker = /\b(?:should|must|will|may|can)\b/i.exec(sentences.join(' '))?.[0];
  return weaker ? `says "${weaker}" in place of "shall"` : 'has no "shall"';
}
