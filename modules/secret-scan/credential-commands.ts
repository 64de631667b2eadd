// Commands whose purpose is to print a credential.

import type { RunEffect } from '../../src/effects/effect.ts';
import { getOwnProperty } from '../../src/shared/own-property.ts';
import { isCredentialName } from '../../src/shared/secrets/credential-names.ts';

/** Each pattern is matched against a program's arguments, with a space before and after each, and `_` for a space within one. */
interface Printer {
  /** Words that stand side by side in the command. The group `name`, if it matches, must be a credential's name. */
  words: string;
  /** Needed as well, anywhere. */
  with?: string;
  /** With this, it prints no credential. */
  unless?: string;
}

const NAME = String.raw`(?<name>[^\s-]\S*)`;
/** A query that picks only what describes a secret. */
const METADATA_QUERY = String.raw`--query[ =](?!\S*(?:[Ss]ecret(?:[SBA]|\b)|[Vv]alue|[Tt]oken\b|[Pp]assword|[Cc]redentials |@|\*\] ))\S+`;
const QUIET = '(?:-o|--output)[ =]none';

const KUBECTL: Printer[] = [
  {
    words: String.raw`get (?:-\S+ (?:\S+ )?)*?(?:\S+,)?secrets?(?:[,/]\S+)?`,
    with: String.raw`(?:-o|--output)[ =]?(?:yaml|json|\S*(?:path|template|columns)=.*\.data\b.*)|--template[ =].*\.data\b.*`,
    unless: String.raw`.*range_\$\w+,_?\$(?<value>[a-z]+)_?:=(?!.*\$\k<value>(?![a-z])).*|.*\.data\S*(?:crt|user(?:name)?|host|port)\W*(?!.*\.data).*`,
  },
  { words: 'config view', with: '--raw|--flatten' },
  { words: 'create token|whoami (?:-t|--show-token)|view-secret' },
];
const VAULT: Printer[] = [
  { words: 'kv get|print token|token create|unwrap' },
  { words: String.raw`read (?:-\S+ )*(?:(?:secret|kv|cubbyhole)/(?!metadata)|\S+/(?:static-)?creds/)\S+` },
];
const PASS: Printer[] = [{ words: String.raw`^ (?:show|otp|grep) \S+|^ \S+/\S*[^\s/] $`, unless: '-c|--clip' }];
const CONFIG_GET: Printer[] = [{ words: `^ (?:config )?get ${NAME}` }];
const TERRAFORM: Printer[] = [{ words: String.raw`output (?:-\S+ )*${NAME}` }];

const PRINTERS: Record<string, (string | Printer)[]> = {
  // Forges and registries
  gh: [
    '^ (?:auth token|auth git-credential get|config get .*oauth_token)',
    { words: 'auth status', with: '-t|--show-token' },
  ],
  glab: [
    `config get ${NAME}`,
    `variable get ${NAME}`,
    'variable export',
    { words: 'auth status', with: '-t|--show-token' },
  ],
  git: [
    String.raw`credential fill|credential-\S+ (?:\S+ )*get`,
    { words: `config (?:--\\S+ |get )*${NAME} $`, unless: '--unset.*' },
  ],
  'credential-helper': ['get'],
  npm: ['token create', ...CONFIG_GET],
  pnpm: CONFIG_GET,
  yarn: CONFIG_GET,
  hf: ['auth token'],

  // Password managers and key rings
  pass: PASS,
  gopass: PASS,
  op: [
    { words: 'read|inject|document get', unless: '(?:-o|--out-file)(?:=.*)?' },
    { words: 'item get', with: '--reveal|--otp|--format[ =]json' },
    { words: 'signin', with: '--raw' },
  ],
  bw: ['get (?:password|item|totp|notes)|list items|unlock', { words: 'export', with: '--raw' }],
  bws: ['secret (?:get|list)'],
  rbw: ['^ (?:get|code)'],
  lpass: [{ words: '^ (?:show|export)', unless: '-c|--clip|--(?:username|url|id|name)' }],
  'keepassxc-cli': [{ words: 'show', with: '-s|--show-protected|-s?a [Pp]assword' }],
  security: [
    { words: 'find-(?:generic|internet)-password', with: '-[a-z]?[wg][as]?' },
    { words: 'dump-keychain', with: '-d' },
  ],
  'secret-tool': ['^ (?:lookup|search)'],
  keyring: ['get'],
  'kwallet-query': ['-r|--read-password'],
  gpg: ['--export-secret-(?:sub)?keys'].map((words) => ({ words, unless: '-o|--output' })),

  // Secret stores
  vault: VAULT,
  bao: VAULT,
  doppler: [
    {
      words: `secrets get ${NAME}|secrets (?:-.*|$)|secrets download .*--no-file|configure get token`,
      unless: '--only-names|--copy',
    },
  ],
  infisical: [`secrets get ${NAME}|secrets (?:-.*|$)|^ export`],
  chamber: ['^ (?:read|export|env)'],
  sops: [{ words: '-d|--decrypt|^ decrypt', unless: '-i|--in-place|--output(?:=.*)?' }],
  'ansible-vault': ['^ view'],
  dotenvx: [`^ get ${NAME}|^ get $|^ keypair`],
  rails: ['credentials:show'],

  // Clouds
  aws: [
    ...[
      'secretsmanager (?:batch-)?get-secret-value|codeartifact get-authorization-token|sso get-role-credentials',
      'sts (?:get-session-token|get-federation-token|assume-role\\S*)|iam create-access-key|eks get-token',
      'ecr(?:-public)? get-(?:login-password|login|authorization-token)|rds generate-db-auth-token|configure export-credentials',
    ].map((words) => ({ words, unless: METADATA_QUERY })),
    { words: 'ssm get-parameters?(?:-by-path)?', with: '--with-decryption', unless: METADATA_QUERY },
    `configure get ${NAME}`,
  ],
  'aws-vault': ['^ export'],
  gcloud: [
    'print-(?:access|identity|refresh)-token|api-keys get-key-string|config config-helper',
    { words: 'secrets versions access', unless: '--out-file(?:=.*)?' },
  ],
  az: [
    'account get-access-token|keyvault secret show|acr credential show|ad sp create-for-rbac|credential reset',
    'keys list|list-keys|show-connection-string|list-publishing-(?:credentials|profiles)|--expose-token',
  ].map((words) => ({
    words,
    unless: `${QUIET}|--query[ =](?:\\[\\]\\.)?(?:id|name|keyName|expires\\w*|attributes\\S*|tenant|subscription|username)`,
  })),
  azd: ['auth token|env get-values', `env get-value ${NAME}`],
  doctl: ['auth token|registry docker-config|kubeconfig show'],
  ibmcloud: ['iam oauth-tokens'],
  cf: ['oauth-token|service-key'],
  databricks: ['auth token|secrets get-secret'],
  kubectl: KUBECTL,
  oc: KUBECTL,
  argocd: ['account generate-token|admin initial-password'],
  terraform: TERRAFORM,
  tofu: TERRAFORM,
  pulumi: ['--show-secrets', `config get ${NAME}`],

  // Hosts
  heroku: [
    `config:get (?:(?:-a|--app|-r) \\S+ )?${NAME}`,
    'config|auth:token|authorizations:create|pg:credentials:url|redis:credentials',
  ],
  fly: ['auth token|tokens create'],
  flyctl: ['auth token|tokens create'],
  netlify: [`env:get ${NAME}`, { words: 'env:list', with: '--plain|--json' }],
  railway: [{ words: '^ variables', unless: '--set|set|delete' }],
  firebase: ['functions:secrets:access|login:ci'],
  wrangler: ['auth token'],
  supabase: ['projects api-keys'],
  turso: ['auth token|db tokens create'],
};

/** Programs that print the variables named in their arguments. */
const VARIABLE_PRINTERS: [program: RegExp, printed: RegExp][] = [
  [/^printenv$/, / (\w+)(?= )/g],
  [/^(?:declare|typeset)$/, /(?<=^ -p .{0,200})\b(\w+)(?= )/g],
  [/^(?:node|bun)$/, /(?:console\.log\((?:["'][^"']*["'], ?)?|^ -p )process\.env\.(\w+)(?=\)| $)/g],
  [/^python[\d.]*$/, /\bprint\((?:["'][^"']*["'], ?)?os\.(?:environ(?:\.get)?|getenv)[[(]["'](\w+)["'][\])]\)/g],
];

/** No command in the table is longer, and the patterns are not meant for pages of text. */
const MAX_LENGTH = 1000;

const asWords = (pattern: string) => new RegExp(`(?:^| )(?:${pattern})(?: |$)`, 's');

/** What to call the credential that this run would print, if it prints one. */
export function credentialPrintedBy({ name, argv }: RunEffect): string | undefined {
  const join = (words: string[]) => ` ${words.join(' ').slice(0, MAX_LENGTH)} `;
  const pattern = VARIABLE_PRINTERS.find(([program]) => program.test(name))?.[1];
  const variable =
    pattern && [...join(argv.slice(1)).matchAll(pattern)].map(([, found = '']) => found).find(isCredentialName);
  if (variable) return `the value of $${variable}`;

  const rows = getOwnProperty(PRINTERS, /^(?:docker|git)-credential-/.test(name) ? 'credential-helper' : name);
  if (!rows) return undefined;
  // A title or a message that mentions such a command stays one word.
  const text = join(argv.slice(1).map((word) => word.replace(/\s/g, '_')));
  if (/ (?:--help|-h|help) (?:$|-)|^ help /.test(text)) return undefined;
  const prints = rows.some((row) => {
    const { words, with: needed, unless }: Printer = typeof row === 'string' ? { words: row } : row;
    const match = asWords(words).exec(text);
    if (!match || (match.groups?.name && !isCredentialName(match.groups.name))) return false;
    return (!needed || asWords(needed).test(text)) && !(unless && asWords(unless).test(text));
  });
  return prints ? `a credential from \`${name}\`` : undefined;
}
