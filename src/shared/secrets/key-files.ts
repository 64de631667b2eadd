// Files whose whole purpose is to hold credentials.
import { isAbsolute } from 'node:path';
import { readText, statOf } from '../files.ts';
import { globMatcher } from '../globs.ts';
import { lazy } from '../lazy.ts';
import { withoutNuls } from './nul-padding.ts';

interface KeyFile {
  kind: string;
  globs: string[];
  /** Checks the content, for a name that harmless files have too. `text` is undefined if the file cannot be read. */
  confirm?(text: string | undefined, path: string): boolean | Promise<boolean>;
}

const TEMPLATE =
  /(?:^|[/._-])(?:example|sample|template|tmpl|tpl|dist|defaults?(?![_-]credentials)|schema)s?(?:[._-][^/]*)?$/i;
/** What editors, merges and people add to the name of a copy. */
const BACKUP_SUFFIX = /(?<=[^/])(?:[._ -](?:orig|bak|bk|backup|old|save|copy|prev|tmp|\d{1,14})|~){1,5}$/i;
/** Public keys, prose, source code and encrypted files. This rules out most paths before any glob is compiled. */
const HARMLESS = /\.(?:pub|md|txt|[cm]?[jt]sx?|py|go|rb|rs|java|kt|cs|php|c|cpp|h|css|html|j2|enc|gpg|age|vault)$/i;
const PUBLIC_NAME = /(?:cert|chain|\bca\b|pub|csr|crl|dhparam|bundle)[^/]*$/i;

const holdsSecret = async (text: string | undefined, path: string) =>
  (await (await import('./scan.ts')).findSecrets(text ?? '', path)).length > 0;

function isPrivateKey(text: string | undefined, path: string): boolean {
  if (text === undefined) return !PUBLIC_NAME.test(path) || /priv|[._-]key\b/i.test(path.replace(/.*\/|pub.*/gi, ''));
  // Keynote's `.key` is a zip archive.
  return (
    text.includes('PRIVATE KEY') ||
    (/\.key$/i.test(path.replace(BACKUP_SUFFIX, '')) && !/-----BEGIN |^PK|^\s*$/.test(text))
  );
}

const KEY_FILES: KeyFile[] = [
  { kind: 'environment file', globs: ['.env', '.env[._-]*', '*.env', '.dev.vars'] },
  {
    kind: 'private key',
    globs: ['.ssh/id_*', 'id_{rsa,dsa,ecdsa,ed25519}*', 'ssh_host_*_key', '*.ppk', '.gnupg/{private,secring}*{,/*}'],
  },
  { kind: 'private key', globs: ['*.{pem,key,p8}'], confirm: isPrivateKey },
  {
    kind: 'private key',
    globs: ['*{_,-}{rsa,dsa,ecdsa,ed25519}'],
    confirm: (text) => text?.includes('PRIVATE KEY') ?? true,
  },
  { kind: 'private key', globs: ['.ssh/*'], confirm: (text) => text?.includes('PRIVATE KEY') ?? false },
  { kind: 'key store', globs: ['*.{p12,pfx,jks,keystore,kdbx}', '!debug.keystore', '!*truststore*'] },
  {
    kind: 'credentials file',
    globs: [
      '{.,_}netrc',
      '.{pgpass,git-credentials,vault-token,credentials.json}',
      '.aws/{credentials,sso/cache/*,cli/cache/*}',
      '.{cargo,gem}/credentials{,.toml}',
      '.config/gh/hosts.yml',
      '.config/gcloud/*{credentials,tokens}*',
      '.docker/config.json',
      '.kube/config{,[._-]*}',
    ],
  },
  {
    kind: 'credentials file',
    globs: [
      '.{envrc,npmrc,pypirc,yarnrc.yml,my.cnf}',
      '*{credentials,secret,secrets,service?account*}.{json,yml,yaml,toml}',
    ],
    confirm: holdsSecret,
  },
];

const matchers = lazy(() =>
  KEY_FILES.map((file) => ({ ...file, matches: globMatcher(file.globs.map((glob) => glob.replace(/^!?/, '$&**/'))) })),
);

const candidates = (path: string) => {
  const normalized = path.replaceAll('\\', '/').replace(/^\//, '');
  const original = normalized.replace(BACKUP_SUFFIX, '');
  if (HARMLESS.test(original) || TEMPLATE.test(original)) return [];
  return matchers().filter(({ matches }) => matches(original) || (original !== normalized && matches(normalized)));
};

export const mayBeKeyFile = (path: string): boolean => candidates(path).length > 0;

/** Whether the name is that of an environment file, which is the right place for secrets. */
export const isSecretsFileName = (path: string): boolean =>
  candidates(path).some(({ kind, confirm }) => !confirm && kind === 'environment file') || /(^|\/)\.envrc$/.test(path);

/** Source code, prose and media. `.txt` is not among them, as it is a usual name for a saved key. */
const NEVER_A_KEY =
  /\.(?:pub|mdx?|rst|[cm]?[jt]sx?|vue|svelte|py|go|rb|rs|java|kts?|swift|scala|dart|cs|php|c|cc|cpp|h|hpp|sh|sql|s?css|html|svg|png|jpe?g|gif|pdf|lock|log)$/i;
const MAX_KEY_FILE_BYTES = 128 * 1024;
const HEAD_BYTES = 2048;

/** How the files that tools write for a credential begin. A file that only quotes one does not match. */
const SIGNATURES: [kind: string, head: RegExp][] = [
  ['private key', /^\s*(?:#.*\s+)*(?:-----BEGIN [A-Z0-9 ]+-----|Bag Attributes|AGE-SECRET-KEY-1)/],
  ['credentials file', /^\s*\{[^{]*"(?:private_key|refresh_token|client_secret|clientSecret|SecretAccessKey)"\s*:/],
  [
    'credentials file',
    /^\s*\{\s*"(?:installed|web|Credentials|AccessKey)"\s*:\s*\{\s*"(?:client_id|AccessKeyId|UserName)"/,
  ],
  ['credentials file', /^clusters:|^kind: Config\s*$|^\s*\{[^{]*"(?:clusters"\s*:\s*\[|kind"\s*:\s*"Config")/m],
  ['credentials file', /^\s*\[[\w -]+\]\s+(?:\w+ *=.*\s+){0,4}aws_secret_access_key/],
];

/** Every Read comes here, so only the start of a small file is read until that looks like a key file. */
async function kindByContent(path: string): Promise<string | undefined> {
  if (NEVER_A_KEY.test(path) || (statOf(path)?.size ?? Infinity) > MAX_KEY_FILE_BYTES) return undefined;
  const head = withoutNuls(readText(path, HEAD_BYTES) ?? '').replace(/^\ufffd+/, '');
  if (head.startsWith('PuTTY-User-Key-File-')) return 'private key';
  const [kind] = SIGNATURES.find(([, signature]) => signature.test(head)) ?? [];
  return kind && (await holdsSecret(readText(path), path)) ? kind : undefined;
}

/**
 * The kind of credentials that a file holds, if any. `read` is called only if the name does not settle it. A file on
 * disk, given by its absolute path, is also known by its content alone. What goes into git is scanned in full anyway.
 */
export async function keyFileKind(
  path: string,
  read: () => Promise<string | undefined> | string | undefined,
): Promise<string | undefined> {
  for (const { kind, confirm } of candidates(path)) {
    if (!confirm) return kind;
    const text = await read();
    if (await confirm(text && withoutNuls(text), path)) return kind;
  }
  return isAbsolute(path) ? kindByContent(path) : undefined;
}
