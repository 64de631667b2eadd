// Derives the modifiers from the scan's evidence and from policy's path patterns.
import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import { globMatcher } from '../../shared/globs.ts';
import { sample } from '../../shared/text.ts';
import { CLASSIFICATION_FILE } from '../contracts/layout.ts';
import { StepOutputStore } from '../contracts/output-store.ts';
import type { ScanOutput } from '../contracts/output-types.ts';
import { affectsProduct, modifiersForPaths } from '../contracts/path-modifiers.ts';
import { writePipelineFile } from '../contracts/pipeline-files.ts';
import { readOutputsByContract } from '../contracts/read-outputs.ts';
import { stepOutputs } from '../outputs.ts';
import type { StepAction } from '../step-action.ts';

type Placed = { path: string; layer: string };

/** A reason for each layer, where there are two or more. */
function spread(files: Placed[]): string[] {
  const layers = [...new Set(files.map(({ layer }) => layer))].filter((layer) => layer !== 'other');
  const pathsIn = (layer: string) => files.filter((file) => file.layer === layer).map(({ path }) => path);
  return layers.length > 1 ? layers.map((layer) => `${layer}: ${sample(pathsIn(layer))}`) : [];
}

/** The patterns may add to what the scanner saw, and never take from it. */
function reasonsToDecompose(project: Project, files: Placed[]): string[] {
  const patterns = Object.entries(project.policy.classify.layers);
  const byPattern = files.map(({ path, layer }) => ({
    path,
    layer: patterns.find(([, globs]) => globMatcher(globs)(path))?.[0] ?? layer,
  }));
  return [spread(byPattern), spread(files)].find(({ length }) => length > 0) ?? [];
}

function reasonsIn(project: Project, scans: ScanOutput[]): Record<string, string[]> {
  const files = scans
    .flatMap(({ files, new_files }) => [...files.filter(({ role }) => role === 'change'), ...new_files])
    .map(({ path, layer }) => ({ path: posix.normalize(path), layer }))
    .filter(({ path }) => affectsProduct(project, path));
  const signals = scans.flatMap(({ risk_signals }) => risk_signals);
  const seen = new Map([
    ['trust', signals.map(({ kind, path, evidence }) => `${kind} in ${path}: ${evidence}`)],
    ['decompose', reasonsToDecompose(project, files)],
  ]);
  const matched = new Map(
    Object.entries(
      modifiersForPaths(
        project,
        files.map(({ path }) => path),
      ),
    ),
  );
  const reasonsFor = (name: string) => [
    ...(seen.get(name) ?? []),
    ...(matched.get(name) ?? []).map((path) => `${path} matches classify.paths.${name}`),
  ];
  const names = [...seen.keys(), ...Object.keys(project.policy.classify.paths)];
  return Object.fromEntries(names.map((name) => [name, reasonsFor(name)]));
}

export const classifyAction: StepAction = async ({ project, activeRun: { stored, currentStep: current } }) => {
  const scans = readOutputsByContract<ScanOutput>(project, stored, 'scan');
  if (scans.length === 0)
    throw new Refused(
      `Step ${current.id} has no scan to classify. It needs an earlier step with \`require_contract: scan\`.`,
    );
  const reasons = Object.entries(reasonsIn(project, scans));
  const on = reasons.filter(([, found]) => found.length > 0);
  const flags = Object.fromEntries(reasons.map(([name, found]) => [name, found.length > 0]));
  const text = `${JSON.stringify({ ...flags, reasons: Object.fromEntries(on) }, null, 2)}\n`;
  const file = stepOutputs(current, stored.state).find(({ agent }) => !agent)?.file ?? CLASSIFICATION_FILE;
  writePipelineFile(project, file, text);
  await new StepOutputStore(project).write(file, { at: Date.now(), text });
  return { result: on.map(([name]) => name).join(', ') || 'standard' };
};
