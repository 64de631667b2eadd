import { defineGate } from '../../src/engine/gate.ts';
import { checkCommandLineSecrets } from './command-line.ts';
import { checkChangedFileSecrets } from './file-changes.ts';
import { checkArchivedKeyFiles, checkKeyFileCopies, checkKeyFileReads, checkStagedKeyFiles } from './key-files.ts';
import { checkWrittenMasks } from './masks.ts';
import { checkPushedSecrets } from './pushes.ts';
import type { SecretScanContext, SecretScanOptions } from './shared.ts';

/** Its tables are loaded only for a call that runs a program. */
const checkPrintedCredentials = async (scan: SecretScanContext) =>
  scan.effects.some(({ kind }) => kind === 'run')
    ? (await import('./printed-credentials.ts')).checkPrintedCredentials(scan)
    : undefined;

const RULES = [
  checkChangedFileSecrets,
  checkCommandLineSecrets,
  checkKeyFileReads,
  checkKeyFileCopies,
  checkArchivedKeyFiles,
  checkPrintedCredentials,
  checkStagedKeyFiles,
  checkPushedSecrets,
  checkWrittenMasks,
];

/** In two parts, so that no scanner takes this file for a leak. */
const MADE_UP_TOKEN = ['ghp', 'r8Kq2ZxVb7LmT4wYc9HdN3sPf6GjA1uE5oXi'].join('_');

export default defineGate<SecretScanOptions>({
  id: 'secret-scan',
  description: 'No secret is shown, or reaches a command line, a shared file, a commit or a push.',
  on: ['PreToolUse'],
  guard: true,
  ci: 'each commit',
  // That job is itself the scan.
  ciOptions: { require_ci: false },
  probe: {
    description: 'a token in a file',
    stage: 'on main',
    call: { write: 'notes.md', content: `token: ${MADE_UP_TOKEN}\n` },
  },
  options: {
    allow: {
      description: 'Fingerprints of values that are not secret, as a refusal gives them.',
      type: 'array',
      items: { type: 'string' },
      default: [],
    },
    allow_files: {
      description: 'Globs of files that only have the name of a key file. Their content is still scanned.',
      type: 'array',
      items: { type: 'string', minLength: 1 },
      default: [],
    },
    require_ci: {
      description: 'New commits are pushed only once a CI file runs a secret scan. Tags and light branches are exempt.',
      type: 'boolean',
      default: false,
    },
  },
  async check(context) {
    // A call that only reads is let through when a gate throws, so one rule's failure must not hide another's finding.
    const results = await Promise.allSettled(RULES.map((rule) => rule(context)));
    const found = results.flatMap((result) => (result.status === 'fulfilled' && result.value) || []);
    const failed = results.find((result) => result.status === 'rejected');
    if (failed && !found.length) throw failed.reason;
    return found;
  },
});
