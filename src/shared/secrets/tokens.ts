import { isPlaceholder } from './heuristics.ts';
import { secretlintMatcher } from './secretlint.ts';
import type { SecretSpan } from './span.ts';

interface TokenFormat {
  kind: string;
  /** Starts with a literal prefix, is bounded, and captures nothing. */
  shape: RegExp;
  /** The length of the token at the start of a match, or 0 if there is none. Without it, the whole match counts. */
  confirm?(candidate: string): Promise<number>;
}

const confirmSlack = secretlintMatcher(() => import('@secretlint/secretlint-rule-slack'));

const FORMATS: TokenFormat[] = [
  {
    kind: 'GitHub token',
    shape: /(?:gh[pousr]|github_pat)_\w{36,255}/,
    confirm: secretlintMatcher(() => import('@secretlint/secretlint-rule-github')),
  },
  {
    kind: 'npm token',
    shape: /npm_[A-Za-z0-9]{36,40}/,
    confirm: secretlintMatcher(() => import('@secretlint/secretlint-rule-npm')),
  },
  { kind: 'Slack token', shape: /(?:xox[bpaor]|xapp)-\d[A-Za-z0-9-]{20,200}/, confirm: confirmSlack },
  { kind: 'Slack webhook', shape: /https:\/\/hooks\.slack\.com\/services\/[\w/]{30,130}/, confirm: confirmSlack },
  { kind: 'Anthropic key', shape: /sk-ant-(?:api|oat|ort|admin)\d\d-[\w-]{80,140}/ },
  { kind: 'OpenRouter key', shape: /sk-or-v1-[0-9a-f]{64}/ },
  {
    kind: 'OpenAI key',
    shape: /sk-(?:(?:proj|svcacct|admin)-[\w-]{120,160}|[A-Za-z0-9]{48})/,
    confirm: secretlintMatcher(() => import('@secretlint/secretlint-rule-openai')),
  },
  { kind: 'Linear key', shape: /lin_api_[A-Za-z0-9]{40}/ },
  { kind: 'SendGrid key', shape: /SG\.[\w-]{22}\.[\w-]{43}/ },
  { kind: 'Shopify token', shape: /shp(?:pa|ca|at|ss)_[A-Za-z0-9]{32,64}/ },
  { kind: '1Password token', shape: /ops_eyJ[A-Za-z0-9+/=]{100,1300}/ },
  { kind: 'AWS access key id', shape: /A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])/ },
  { kind: 'GitLab token', shape: /gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,300}/ },
  { kind: 'Stripe key', shape: /(?:[sr]k_live|whsec)_[A-Za-z0-9]{24,250}/ },
  { kind: 'Google API key', shape: /AIza[\w-]{35}(?![\w-])/ },
  { kind: 'Google OAuth secret', shape: /GOCSPX-[\w-]{28}|ya29\.[\w-]{60,2000}/ },
  { kind: 'Hugging Face token', shape: /hf_[A-Za-z0-9]{34}(?!\w)/ },
  { kind: 'PyPI token', shape: /pypi-AgE[\w-]{50,1000}/ },
  { kind: 'Docker token', shape: /dckr_[po]at_[\w-]{27,64}/ },
  { kind: 'DigitalOcean token', shape: /do[opr]_v1_[0-9a-f]{64}/ },
  { kind: 'Vault token', shape: /hv[sb]\.[\w-]{90,500}/ },
  { kind: 'Groq key', shape: /gsk_[A-Za-z0-9]{52}/ },
  { kind: 'age key', shape: /AGE-SECRET-KEY-1[A-Z0-9]{58}/ },
  { kind: 'JSON Web Token', shape: /eyJ[\w.-]{60,8000}/, confirm: signedJwt },
];

async function signedJwt(candidate: string): Promise<number> {
  const [token = '', claims = ''] = /^eyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]{40,}/.exec(candidate) ?? [];
  // The sample token of jwt.io, which most documentation copies, has this subject.
  return Buffer.from(claims, 'base64url').includes('"sub":"1234567890"') ? 0 : token.length;
}

/** One pass finds every format, so text without a token loads no rule. */
const ANY_FORMAT = new RegExp(FORMATS.map(({ shape }) => `(${shape.source})`).join('|'), 'g');

/** Every token has 20 such characters in a row. Most short texts do not, which saves compiling `ANY_FORMAT`. */
const LONG_RUN = /[\w+/=.-]{20}/;

/** Matches after a letter or digit, unless that ends an escape such as `\n`, `%3D` or a colour code. */
const MID_WORD = /(?<!\\[nrt]|%[0-9A-F]{2}|\[[\d;]{1,8}m)(?<=[A-Za-z0-9])/y;

function startsMidWord(text: string, index: number): boolean {
  MID_WORD.lastIndex = index;
  return MID_WORD.test(text);
}

/** Finds tokens in known providers' formats. `eager` accepts anything of that shape, placeholders included. */
export async function findTokens(text: string, eager = false): Promise<SecretSpan[]> {
  if (!LONG_RUN.test(text)) return [];
  const spans: SecretSpan[] = [];
  for (const match of text.matchAll(ANY_FORMAT)) {
    const { 0: candidate, index: start } = match;
    const { kind, confirm } = FORMATS[match.indexOf(candidate, 1) - 1] as TokenFormat;
    if (!eager && (startsMidWord(text, start) || isPlaceholder(candidate))) continue;
    const length = confirm && !eager ? await confirm(candidate) : candidate.length;
    if (length > 0) spans.push({ kind, start, end: start + length });
  }
  return spans;
}
