// Files whose whole purpose is to hold credentials.
import { globMatcher } from '../globs.ts';
import { lazy } from '../lazy.ts';
import { withoutNuls } from './nul-padding.ts';

interface KeyFile {
  kind: string;
  globs: string[];
  /** Checks the content, for a name that harmless files have too. `text` is undefined if the file cannot be read. */
  confirm?(text: string | undefined, path: string): boolean | Promise<boolean>;
}

const TEMPLATE = /(?:^|[/._-])(?:example|sample|template|tmpl|tpl|dist|defaults?|schema)s?(?:[._-][^/]*)?$/i;
/** Public keys, prose, source code and encrypted files. This rules out most paths before any glob is compiled. */
const HARMLESS = /\.(?:pub|md|txt|[cm]?[jt]sx?|py|go|rb|rs|java|kt|cs|php|c|cpp|h|css|html|j2|enc|gpg|age|vault)$/i;
const PUBLIC_NAME = /(?:cert|chain|\bca\b|pub|csr|crl|dhparam|bundle)[^/]*$/i;

const holdsSecret = async (text: string | undefined, path: string) =>
  (await (await import('./scan.ts')).findSecrets(text ?? '', path)).length > 0;

function isPrivateKey(text: string | undefined, path: string): boolean {
  if (text === undefined) return !PUBLIC_NAME.test(path) || /priv|[._-]key\b/i.test(path.replace(/.*\/|pub.*/gi, ''));
  // Keynote's `.key` is a zip archive.
  return text.includes('PRIVATE KEY') || (/\.key$/i.test(path) && !/-----BEGIN |^PK|^\s*$/.test(text));
}

const KEY_FILES: KeyFile[] = [
  { kind: 'environment file', globs: ['.env', '.env[._-]*', '*.env', '.dev.vars'] },
  {
    kind: 'private key',
    globs: ['.ssh/id_*', 'id_{rsa,dsa,ecdsa,ed25519}*', 'ssh_host_*_key', '*.ppk', '.gnupg/{private,secring}*{,/*}'],
  },
  { kind: 'private key', globs: ['*.{pem,key,p8}'], confirm: isPrivateKey },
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
      '.kube/config',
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
  if (HARMLESS.test(normalized) || TEMPLATE.test(normalized)) return [];
  return matchers().filter(({ matches }) => matches(normalized));
};

export const mayBeKeyFile = (path: string): boolean => candidates(path).length > 0;

/** Whether the name is that of an environment file, which is the right place for secrets. */
export const isSecretsFileName = (path: string): boolean =>
  candidates(path).some(({ kind, confirm }) => !confirm && kind === 'environment file') || /(^|\/)\.envrc$/.test(path);

/** The kind of credentials that a file holds, if any. `read` is called only if the name does not settle it. */
export async function keyFileKind(
  path: string,
  read: () => Promise<string | undefined> | string | undefined,
): Promise<string | undefined> {
  for (const { kind, confirm } of candidates(path)) {
    if (!confirm) return kind;
    const text = await read();
    if (await confirm(text && withoutNuls(text), path)) return kind;
  }
  return undefined;
}
