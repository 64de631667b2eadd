import { join } from 'node:path';
import type { GateDefinition } from '../../engine/gate.ts';
import { POLICY_FILE_NAMES } from '../../project/policy/load.ts';
import type { Project } from '../../project/project.ts';
import { readText, statOf } from '../../shared/files.ts';
import { findCiScan } from '../../shared/secrets/ci-scan.ts';
import { GITHUB_SCAN, gitlabScan } from './ci-templates.ts';
import type { FilePlan, PlannedFile } from './plan.ts';
import { type GateModes, policyTemplate } from './policy-template.ts';

const GITLAB_CI = '.gitlab-ci.yml';

const has = ({ root }: Project, path: string) => statOf(join(root, path)) !== undefined;

async function usesGitlab(project: Project): Promise<boolean> {
  if (has(project, GITLAB_CI) || has(project, '.github/workflows')) return has(project, GITLAB_CI);
  const { remote } = (await project.checkout?.branch()) ?? {};
  const url = (await project.checkout?.worktree.config())?.get(`remote.${remote}.url`);
  return /^(?:\w+:\/\/)?(?:[^/]*@)?[^/:]*gitlab/i.test(url ?? '');
}

/** Takes the first of `STEM.yml`, `STEM-2.yml`, … that is free, or that already has this content. */
function planNewYaml(project: Project, stem: string, content: string): FilePlan {
  for (let count = 1; ; count++) {
    const path = `${stem}${count === 1 ? '' : `-${count}`}.yml`;
    if (!has(project, path) || readText(join(project.root, path)) === content) return { path, content };
  }
}

async function planScan(project: Project): Promise<FilePlan | undefined> {
  const { checkout } = project;
  if (!checkout) return undefined;
  const [path] =
    (await findCiScan({ paths: await checkout.worktree.filesUnder(''), read: (file) => checkout.read(file) })) ?? [];
  if (path) return { path };
  if (!(await usesGitlab(project))) return planNewYaml(project, '.github/workflows/secret-scan', GITHUB_SCAN);
  if (!has(project, GITLAB_CI)) return { path: GITLAB_CI, content: gitlabScan('test') };
  const plan = planNewYaml(project, '.gitlab/secret-scan', gitlabScan('.pre'));
  const todo = `Add \`- local: ${plan.path}\` under \`include:\` in ${GITLAB_CI}, or the scan will not run.`;
  return { ...plan, todo };
}

function planPolicy(project: Project, gates: readonly GateDefinition[], modes: GateModes): FilePlan {
  const path = POLICY_FILE_NAMES.find((name) => has(project, name));
  if (!path) return { path: '.strut.yml', content: policyTemplate(gates, modes) };
  const unset = Object.entries(modes).filter(([id, mode]) => project.policy.gates[id]?.mode !== mode);
  const lines = unset.map(([id, mode]) => `\`${id}: ${mode}\``).join(' and ');
  return { path, todo: lines ? `Set ${lines} under \`gates:\` in ${path}.` : undefined };
}

/** The files that `strut init` adds even without `--kit`: the policy and a secret scan for CI. */
export async function planDefaultFiles(project: Project, gates: readonly GateDefinition[], modes: GateModes) {
  const scan = await planScan(project);
  const policy: PlannedFile = { purpose: 'policy', ...planPolicy(project, gates, modes) };
  return scan ? [policy, { purpose: 'CI secret scan', ...scan }] : [policy];
}
