// The policy's sections of plain settings. The JSON Schema, the types and the defaults all come from here.
import { CHECKS_SECTION } from './checks-schema.ts';
import { CLASSIFY_SECTION } from './classify-settings.ts';
import { LOOP_SECTION } from './loop-settings.ts';
import { boolean, integer, positive, section, string, strings } from './schema-builders.ts';

export const SECTIONS = {
  branches: section('Which branches are protected, and which need no spec.', {
    protected: {
      ...strings("Names or globs. The remote's default branch is always protected."),
      default: ['main', 'master', 'develop', 'trunk'],
    },
    light: {
      ...strings('Prefixes of branches that need no spec while their change is small.'),
      default: ['fix/', 'bugfix/', 'hotfix/', 'chore/', 'refactor/'],
    },
    light_lines: { ...integer('Source lines that a light branch may add plus delete.', 0), default: 50 },
  }),
  checks: CHECKS_SECTION,
  classify: CLASSIFY_SECTION,
  fleet: section('The S3 bucket through which several machines share claims.', {
    bucket: string('Its name. STRUT_S3_BUCKET overrides it.', '^[\\w.-]+$'),
    endpoint: string("The URL of a server other than Amazon's. AWS_ENDPOINT_URL overrides it.", '^https?://[^@\\s]+$'),
    region: string('Its region. AWS_REGION overrides it.'),
    project: string("This project's name in the bucket, in place of its remote's URL."),
    prefix: {
      ...string('The folder in the bucket that strut uses.', '^(\\w[\\w.-]*/)*\\w[\\w.-]*/?$'),
      default: 'strut',
    },
    lease_seconds: { ...integer('How long a claim outlives its last heartbeat.', 1, 604_800), default: 600 },
  }),
  specs: section('Where specs live.', {
    folders: {
      ...strings('Folders that hold one subfolder or Markdown file for each spec, or globs of such folders.'),
      default: [
        'specs',
        'openspec/changes',
        '.kiro/specs',
        'docs/superpowers/specs',
        '**/specs',
        '**/openspec/changes',
      ],
    },
    documents: {
      ...strings("Names that a spec folder's main file may have."),
      default: ['spec.md', 'proposal.md', 'requirements.md', 'bugfix.md'],
    },
    security_rules: {
      ...strings('Globs of the files whose `MUST NEVER:` lines each need a test when the `trust` modifier is on.'),
      default: ['.claude/rules/**/*.md'],
    },
  }),
  tasks: section('Where task lists live. The first one that holds a task is used.', {
    in_spec: { ...strings("Names of a task list in the branch's spec folder."), default: ['tasks.md'] },
    files: { ...strings('Task lists for a branch whose spec has none, from the project root.'), default: ['TODO.md'] },
    lapse_minutes: { ...positive('How long a claim lasts with no write.'), default: 10 },
  }),
  loop: LOOP_SECTION,
  resident: section('The background process that makes hooks quick. Verdicts are the same without it.', {
    enabled: { ...boolean('Whether it answers hook calls.'), default: true },
    idle_minutes: { ...positive('How long it waits for a call before it exits. Global policy only.'), default: 30 },
  }),
  retention: section('How much history strut keeps. Global policy only.', {
    days: { ...integer('How long entries, check results and saved copies stay.', 1), default: 90 },
    log_mb: { ...integer('MiB of audit log, past which its oldest files are deleted.', 32), default: 1024 },
  }),
};
