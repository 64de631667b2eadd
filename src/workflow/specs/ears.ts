// EARS: `The <system> shall <response>`, after any of `Where …,`, `While …,`, `When …,` and `If …, then`.

const KEYWORD = /^(?:where|while|when|if)\b/i;
const UNWANTED = /(?:^|, (?:and )?)if\b/i;
const MAX_SYSTEM_WORDS = 8;
const WORD = /[\p{L}\p{N}]/u;

/** Parts what comes before "shall". Without a comma or "then", the last "the" begins the system. */
function clausesOf(lead: string): { condition?: string; system: string } {
  if (!KEYWORD.test(lead)) return { system: lead };
  const [, condition = lead, system = ''] =
    /^(.*)(?:,|\bthen\b)(.*)/i.exec(lead) ?? /^(\w+ .+) (the .+)/i.exec(lead) ?? [];
  return { condition, system: system.trim() };
}

function faultIn(sentence: string): string | undefined {
  const [before = '', response = ''] = sentence.split(/\bshall\b(.*)/i);
  // A short title may come first.
  const lead = before.replace(/^(?!(?:where|while|when|if)\b)[^,]*(?::| [–—-]) /i, '').trim();
  const { condition, system } = clausesOf(lead);
  if (!WORD.test(response.replace(/^ not\b/i, ''))) return 'gives no response after "shall"';
  if (condition && !WORD.test(condition.replace(KEYWORD, '').replace(/\bthen\b/i, ''))) return 'has an empty condition';
  if (!WORD.test(system) || /^(?:the|it|they|we|you|there)$/i.test(system)) return 'names no system before "shall"';
  if (UNWANTED.test(lead) && !/\bthen\b/i.test(lead)) return 'has "If" without "then"';
  const isName = !/,|\b(?:when(?:ever)?|while|if|once|after|unless)\b/i.test(system);
  if (!isName || system.split(' ').length > MAX_SYSTEM_WORDS)
    return 'has a condition that does not begin with When, While, Where or If';
  return undefined;
}

/** Why a requirement has no EARS form, to follow its id in a sentence. Notes may stand beside its "shall" sentences. */
export function earsViolation(statements: string[]): string | undefined {
  const sentences = statements
    .join('\n')
    .replace(/`[^`\n]*`|"[^"\n]*"|“[^”\n]*”/g, 'x')
    .replace(/(\bshall:?|,)\n/gi, '$1 ')
    .split(/\n|(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs)\.) (?=\p{Lu})/u);
  const binding = sentences.filter((sentence) => /\bshall\b/i.test(sentence));
  if (binding.length) return binding.map(faultIn).find(Boolean);
  const weaker = /\b(?:should|must|will|may|can)\b/i.exec(sentences.join(' '))?.[0];
  return weaker ? `says "${weaker}" in place of "shall"` : 'has no "shall"';
}
