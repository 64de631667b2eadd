import { join } from 'node:path';
import type { FileClass } from '../project/policy/policy.ts';
import type { Project } from '../project/project.ts';
import type { DryRun, GateFinding } from './gate.ts';

export interface ChangeProbe {
  kind: FileClass;
  path: string;
  refused: boolean;
  findings: GateFinding[];
}

/** For a project that has no file of the class. */
const FALLBACK_PATHS = { source: 'src/main.js', test: 'tests/main.test.js', docs: 'README.md' } as const;

/** What the gates would say now to a write of source, of a test and of docs. */
export async function runChangeProbes(project: Project, dryRun: DryRun): Promise<ChangeProbe[]> {
  const { root, checkout } = project;
  const [files = [], conflicts] = await Promise.all([
    checkout?.worktree.filesUnder(''),
    checkout?.worktree.conflicts(),
  ]);
  const changes: ChangeProbe[] = [];
  for (const [kind, fallback] of Object.entries(FALLBACK_PATHS) as [FileClass, string][]) {
    const path = files.find((file) => !conflicts?.has(file) && project.classOf(file) === kind) ?? fallback;
    const tool = { name: 'Write', actions: [{ type: 'write' as const, path: join(root, path) }] };
    const verdict = await dryRun({ name: 'PreToolUse', cwd: root, tool });
    changes.push({ kind, path, refused: ['deny', 'ask'].includes(verdict.decision), findings: verdict.findings });
  }
  return changes;
}
