// The formats of issuers' tokens: gitleaks' rules, and those that it lacks or draws too narrowly.
import gitleaks from './gitleaks-formats.json' with { type: 'json' };

export interface TokenFormat {
  kind: string;
  /** Every token starts with one of these. */
  prefixes: string[];
  /** The source of a pattern for the whole token. */
  pattern: string;
  /** The least Shannon entropy of a real token, in bits per character. */
  entropy?: number;
  /** For a prefix that other text has too: the line must hold this word, in any case, before the token. */
  name?: string;
  /** A match that runs on into a letter or digit is no token. */
  endsWord?: boolean;
  /** The length of the token at the start of a match, or 0 if there is none. Without it, the whole match counts. */
  confirm?(match: string): number;
}

export const jwtClaims = (token: string): string => Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();

function signedJwt(match: string): number {
  const [token = ''] = /^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]{40,}/.exec(match) ?? [];
  // The sample token of jwt.io, which most documentation copies, has this subject.
  return jwtClaims(token).includes('"sub":"1234567890"') ? 0 : token.length;
}

const encodedPrivateKey = (match: string) => (atob(match.slice(0, 52)).includes('PRIVATE KEY') ? match.length : 0);

/** Policies list fingerprints, so a change here must not move the start or the end of a token that is found today. */
const OWN_FORMATS: [kind: string, prefixes: string, rest: RegExp, confirm?: TokenFormat['confirm']][] = [
  [
    'Slack token',
    'xoxb- xoxp- xoxa- xoxo- xoxr- xapp-',
    /(?=\d[A-Za-z0-9-]{20})[A-Za-z0-9]{1,40}(?:-[A-Za-z0-9]{1,40}){1,8}(?![A-Za-z0-9])/,
  ],
  [
    'Slack webhook',
    'https://hooks.slack.com/',
    /(?=\w+\/[\w/]{30})services\/T[A-Za-z0-9]{1,40}\/B[A-Za-z0-9]{1,40}\/[A-Za-z0-9]{1,40}/,
  ],
  ['Slack webhook', 'https://hooks.slack.com/', /(?:services|workflows|triggers)\/[A-Za-z0-9+/]{43,100}/],
  ['Anthropic key', 'sk-ant-', /(?:api|oat|ort|admin)\d\d-[\w-]{80,140}/],
  ['OpenRouter key', 'sk-or-v1-', /[0-9a-f]{64}/],
  ['API key', 'sk-', /(?!\w{20}T3BlbkFJ)[A-Za-z0-9]{48}(?![A-Za-z0-9])/],
  ['Shopify token', 'shppa_ shpca_ shpat_ shpss_', /[A-Za-z0-9]{32,64}/],
  ['1Password token', 'ops_eyJ', /[A-Za-z0-9+/=]{100,1300}/],
  ['AWS access key id', 'AKIA ASIA', /[A-Z0-9]{16}(?![A-Za-z0-9])/],
  ['Amazon Bedrock key', 'ABSK', /[A-Za-z0-9+/]{109,269}={0,2}(?![A-Za-z0-9+/])/],
  ['Amazon Bedrock key', 'bedrock-api-key-', /[A-Za-z0-9+/]{28,4000}={0,2}/],
  ['Airtable token', 'pat', /[A-Za-z0-9]{14}\.[0-9a-f]{64}/],
  ['Artifactory token', 'AKCp cmVmd', /[A-Za-z0-9]{59,69}(?![A-Za-z0-9+/])/],
  ['GitLab token', 'glpat- gldt- glrt- glptt- glcbt- gloas- glft- glffct- glimt- glsoat- glagent-', /[\w-]{20,300}/],
  ['Stripe key', 'sk_live_ rk_live_ sk_prod_ rk_prod_ whsec_', /[A-Za-z0-9]{24,250}/],
  ['Supabase key', 'sb_secret_ sbp_', /[\w-]{31,64}/],
  ['Google OAuth secret', 'GOCSPX-', /[\w-]{28}/],
  ['Google OAuth secret', 'ya29.', /[\w-]{60,2000}/],
  ['Hugging Face token', 'hf_', /[A-Za-z0-9]{34}(?!\w)/],
  ['PyPI token', 'pypi-AgE', /[\w-]{50,1000}/],
  ['Docker token', 'dckr_pat_ dckr_oat_', /[\w-]{27,64}/],
  ['Vault token', 'hvs. hvb.', /[\w-]{90,500}/],
  ['Groq key', 'gsk_', /[A-Za-z0-9]{52}/],
  ['xAI key', 'xai-', /[A-Za-z0-9]{80}/],
  ['JSON Web Token', 'eyJ', /(?!rIjoi)[\w.-]{60,8000}/, signedJwt],
  // "-----BEGIN " in base64, as in a kubeconfig or a Kubernetes secret.
  ['private key', 'LS0tLS1CRUdJTi', /[A-Za-z0-9+/]{120,16000}={0,2}/, encodedPrivateKey],
];

/** Where several match at one place, the first counts. */
export const tokenFormats = (): TokenFormat[] => [
  ...OWN_FORMATS.map(([kind, list, rest, confirm]) => {
    const prefixes = list.split(' ');
    return { kind, prefixes, pattern: `(?:${prefixes.join('|').replaceAll('.', '\\.')})${rest.source}`, confirm };
  }),
  ...gitleaks.formats.map((format) => ({ ...format, endsWord: true })),
];
