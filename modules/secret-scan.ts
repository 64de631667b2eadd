import { type Context, defineModule, type FileChange, plural, refuse, sample } from 'strut/module';

interface Options {
  allow: string[];
}

const ENV_FILE = /(?:^|\/)(?:\.env(?:rc|\.[^/]+)?|[^/]+\.env)$/i;
const TEMPLATE = /\b(?:example|sample|template|dist|defaults?)\b[^/]*$/i;

/** Secrets belong in files that git ignores. A plain folder ignores nothing, so there the name decides. */
const mayHoldSecrets = ({ path, class: fileClass }: FileChange, inGit: boolean): boolean =>
  inGit ? fileClass === undefined : ENV_FILE.test(path) && !TEMPLATE.test(path);

async function addedSecrets(file: FileChange, { findSecrets, options }: Context<Options>) {
  const found = await findSecrets((await file.after()) ?? '', file.path);
  if (found.length === 0) return found;
  const before = await findSecrets(await file.before(), file.path);
  const known = new Set([...options.allow, ...before.map(({ fingerprint }) => fingerprint)]);
  return found.filter(({ fingerprint }) => !known.has(fingerprint));
}

export default defineModule<Options>({
  id: 'secret-scan',
  description: 'No secret is written to a file that could be shared.',
  on: ['PreToolUse'],
  guard: true,
  options: {
    allow: {
      description: 'Fingerprints of values that are not secret, as a refusal gives them.',
      type: 'array',
      items: { type: 'string' },
      default: [],
    },
  },
  async check(context) {
    const added: string[] = [];
    for (const { checkout, files } of await context.changes()) {
      for (const file of files.filter((file) => !mayHoldSecrets(file, checkout !== undefined))) {
        for (const { kind, line, fingerprint } of await addedSecrets(file, context)) {
          added.push(`${file.path}:${line} (${kind}, fingerprint ${fingerprint})`);
        }
      }
    }
    if (added.length === 0) return;
    return refuse(
      `This would write ${plural(added.length, 'secret')} to ${sample(added, 5)}.`,
      'read the value from an environment variable or a git-ignored file such as `.env`, or use a placeholder. ' +
        'If it is no secret, ask the person to add its fingerprint to the `allow` option of `secret-scan`.',
    );
  },
});
