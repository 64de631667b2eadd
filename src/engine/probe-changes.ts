import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import type { FileClass } from '../project/repo/file-class.ts';
import type { HookEvent } from './event.ts';
import type { GateFinding, Verdict } from './gate.ts';

export interface ChangeProbe {
  kind: FileClass;
  path: string;
  refused: boolean;
  findings: GateFinding[];
}

const STAND_INS = { source: 'src/main.js', test: 'tests/main.test.js', docs: 'README.md' } as const;

/** Tries a write to a file of each kind. `judge` is the dispatch that every call goes through. */
export async function runChangeProbes(
  project: Project,
  judge: (event: HookEvent) => Promise<{ verdict: Verdict }>,
): Promise<ChangeProbe[]> {
  const { root, checkout } = project;
  const [files = [], conflicts] = await Promise.all([
    checkout?.worktree.filesUnder(''),
    checkout?.worktree.conflicts(),
  ]);
  const changes: ChangeProbe[] = [];
  for (const [kind, standIn] of Object.entries(STAND_INS) as [FileClass, string][]) {
    const path = files.find((file) => !conflicts?.has(file) && project.classOf(file) === kind) ?? standIn;
    const tool = { name: 'Write', actions: [{ type: 'write' as const, path: join(root, path) }] };
    const { verdict } = await judge({ name: 'PreToolUse', cwd: root, tool });
    changes.push({ kind, path, refused: ['deny', 'ask'].includes(verdict.decision), findings: verdict.findings });
  }
  return changes;
}
