import { join } from 'node:path';
import type { FileClass } from '../project/policy/policy.ts';
import type { Project } from '../project/project.ts';
import { run } from '../shared/problem.ts';
import type { DryRun, GateFinding } from './gate.ts';

export interface ProbeFinding extends GateFinding {
  /** What the gate wants of any such change, as in "a spec". Absent where its objection may be to this one path. */
  needs?: string;
}

export interface ChangeProbe {
  kind: FileClass;
  path: string;
  refused: boolean;
  findings: ProbeFinding[];
}

/** For a project that has no file of the class. */
const FALLBACK_PATHS = { source: 'src/main.js', test: 'tests/main.test.js', docs: 'README.md' } as const;

/** Source elsewhere, such as a script or a migration, may be held to less than the project's main code. */
const MAIN_CODE = /^(?!.*(migrat|generated|\.d\.ts$))(.*\/)?(src|lib|app|pkg|internal)\//;

/** What a gate wants of any change. Its own advice would name a branch, spec or test after the file that was tried. */
export function generalNeed(gate: string, { policy }: Project): { needs: string; next: string } | undefined {
  const { light, light_lines } = policy.branches;
  switch (gate) {
    case 'branch':
      return { needs: 'a work branch', next: run('strut', 'branch', 'NAME') };
    case 'remote-tracking':
      return { needs: 'a pushed branch', next: 'push it with `git push -u`' };
    case 'spec-gate': {
      const shortcut = light[0] ? ` (none for up to ${light_lines} lines on ${light[0]}NAME)` : '';
      return { needs: `a spec${shortcut}`, next: `${run('strut', 'spec', 'new')}, and fill it in` };
    }
    case 'test-first': {
      const needs = policy.gates[gate]?.require === 'red' ? 'a test that strut has seen fail' : 'a new test';
      return { needs, next: 'add a test that fails without the change' };
    }
  }
}

function generalize(finding: GateFinding, project: Project): ProbeFinding {
  const need = generalNeed(finding.gate, project);
  if (!need || finding.problem.includes('could not do its check')) return finding;
  const { gate, mode, root } = finding;
  const next = finding.next.startsWith('run `strut verify') ? finding.next : need.next;
  return { gate, mode, root, needs: need.needs, problem: `This needs ${need.needs}.`, next };
}

/** What the gates would say now to a write of source, of a test and of docs. */
export async function runChangeProbes(project: Project, dryRun: DryRun): Promise<ChangeProbe[]> {
  const { root, checkout } = project;
  const [files = [], conflicts] = await Promise.all([
    checkout?.worktree.filesUnder(''),
    checkout?.worktree.conflicts(),
  ]);
  const changes: ChangeProbe[] = [];
  for (const [kind, fallback] of Object.entries(FALLBACK_PATHS) as [FileClass, string][]) {
    const fits = (file: string) => !conflicts?.has(file) && project.classOf(file) === kind;
    const main = kind === 'source' && files.find((file) => MAIN_CODE.test(file) && fits(file));
    const path = main || (files.find(fits) ?? fallback);
    const tool = { name: 'Write', actions: [{ type: 'write' as const, path: join(root, path) }] };
    const verdict = await dryRun({ name: 'PreToolUse', cwd: root, tool });
    const findings = verdict.findings.map((finding) => generalize(finding, project));
    changes.push({ kind, path, refused: ['deny', 'ask'].includes(verdict.decision), findings });
  }
  return changes;
}
