// The files that `strut init --kit` copies or fills in, from the package's `kit/` folder.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { specTemplate } from '../../../project/repo/specs/spec-text.ts';
import { relativePosixPath, walkFiles } from '../../../shared/files.ts';
import { runtimeRoot } from '../../../shared/runtime.ts';
import type { PlannedFile } from '../plan.ts';

/** Each of these folders is copied unchanged. */
const COPIED = [
  { from: 'rules', to: '.claude/rules', purpose: 'rules' },
  { from: 'specs', to: 'specs', purpose: 'principles' },
  { from: 'docs', to: 'docs', purpose: 'project knowledge' },
  { from: 'templates', to: 'docs/templates', purpose: 'template' },
];

const inKit = (path: string) => join(runtimeRoot(), 'kit', path);

/** Reads a file of the kit, and replaces each `{{name}}` that has a value. */
export const renderKitTemplate = (path: string, values: Record<string, string> = {}): string =>
  readFileSync(inKit(path), 'utf8').replace(/\{\{(\w+)\}\}/g, (whole, name) => values[name] ?? whole);

export const planKitCopies = (): PlannedFile[] => [
  ...COPIED.flatMap(({ from, to, purpose }) =>
    [...walkFiles(inKit(from))]
      .map((file) => relativePosixPath(inKit(from), file))
      .sort()
      .map((name) => ({ purpose, path: `${to}/${name}`, content: renderKitTemplate(`${from}/${name}`) })),
  ),
  // The same template as `strut spec new` writes, so the spec gate does not take an unfilled copy for a spec.
  { purpose: 'template', path: 'docs/templates/SPEC.md', content: specTemplate('<Title>') },
];
