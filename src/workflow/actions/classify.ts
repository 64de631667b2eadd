// The `classify` action: derives the run's modifiers from the scanner's output and the policy's path patterns.
import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { Refused } from '../../shared/errors.ts';
import { globMatcher } from '../../shared/globs.ts';
import { sample } from '../../shared/text.ts';
import type { ActiveRun } from '../active-run.ts';
import { CLASSIFICATION_FILE } from '../contracts/layout.ts';
import { StepOutputStore } from '../contracts/output-store.ts';
import type { ScanOutput } from '../contracts/output-types.ts';
import { affectsProduct, modifiersForPaths } from '../contracts/path-modifiers.ts';
import { writePipelineFile } from '../contracts/pipeline-files.ts';
import { readOutputsByContract } from '../contracts/read-outputs.ts';
import { DRAFTED, FULL, SHORT } from '../machine/short-path.ts';
import { hasModifiers, stepOutputs } from '../outputs.ts';
import { taskFileOf } from '../specs/spec-files.ts';
import type { StepAction } from '../step-action.ts';

type LayeredFile = { path: string; layer: string };

/** One reason for each layer that the change touches. Empty unless it touches at least two. */
function layerReasons(files: LayeredFile[]): string[] {
  const layers = [...new Set(files.map(({ layer }) => layer))].filter((layer) => layer !== 'other');
  const pathsIn = (layer: string) => files.filter((file) => file.layer === layer).map(({ path }) => path);
  return layers.length > 1 ? layers.map((layer) => `${layer}: ${sample(pathsIn(layer))}`) : [];
}

/** The policy's layer patterns can show more layers than the scanner reported, but cannot cancel its report. */
function reasonsToDecompose(project: Project, files: LayeredFile[]): string[] {
  const patterns = Object.entries(project.policy.classify.layers);
  const byPattern = files.map(({ path, layer }) => ({
    path,
    layer: patterns.find(([, globs]) => globMatcher(globs)(path))?.[0] ?? layer,
  }));
  return [layerReasons(byPattern), layerReasons(files)].find(({ length }) => length > 0) ?? [];
}

function reasonsByModifier(project: Project, scans: ScanOutput[]): Record<string, string[]> {
  const files = scans
    .flatMap(({ files, new_files }) => [...files.filter(({ role }) => role === 'change'), ...new_files])
    .map(({ path, layer }) => ({ path: posix.normalize(path), layer }))
    .filter(({ path }) => affectsProduct(project, path));
  const signals = scans.flatMap(({ risk_signals }) => risk_signals);
  const fromScan = new Map([
    ['trust', signals.map(({ kind, path, evidence }) => `${kind} in ${path}: ${evidence}`)],
    ['decompose', reasonsToDecompose(project, files)],
  ]);
  const paths = files.map(({ path }) => path);
  const matched = new Map(Object.entries(modifiersForPaths(project, paths)));
  const reasonsFor = (name: string) => [
    ...(fromScan.get(name) ?? []),
    ...(matched.get(name) ?? []).map((path) => `${path} matches classify.paths.${name}`),
  ];
  const names = [...fromScan.keys(), ...Object.keys(project.policy.classify.paths)];
  return Object.fromEntries(names.map((name) => [name, reasonsFor(name)]));
}

/** Whether the workflow has a short path, and the scanner has written the spec of a change that is small enough for it. */
async function fitsShortPath(project: Project, activeRun: ActiveRun, scans: ScanOutput[]): Promise<boolean> {
  const { workflow, state } = activeRun.stored;
  if (hasModifiers(state, [FULL]) || !workflow.steps.some(({ unless }) => unless?.includes(DRAFTED))) return false;
  const lines = scans.reduce((sum, { source_lines = Number.POSITIVE_INFINITY }) => sum + source_lines, 0);
  const { document, written } = await activeRun.inspector().spec();
  return lines <= project.policy.branches.light_lines && written && taskFileOf(project, document) !== undefined;
}

export const classifyAction: StepAction = async ({ project, activeRun }) => {
  const { stored, currentStep } = activeRun;
  const scans = readOutputsByContract<ScanOutput>(project, stored, 'scan');
  if (scans.length === 0)
    throw new Refused(
      `Step ${currentStep.id} has no scan to classify. It needs an earlier step with \`require_contract: scan\`.`,
    );
  const reasons = Object.entries(reasonsByModifier(project, scans));
  const enabled = reasons.filter(([, found]) => found.length > 0);
  const flags = Object.fromEntries(reasons.map(([name, found]) => [name, found.length > 0]));
  const isShort = enabled.length === 0 && (await fitsShortPath(project, activeRun, scans));
  // After a rejection the scan is classified again, and may no longer be short.
  const path = isShort || hasModifiers(stored.state, [DRAFTED]) ? { [DRAFTED]: isShort, [SHORT]: isShort } : {};
  const text = `${JSON.stringify({ ...flags, ...path, reasons: Object.fromEntries(enabled) }, null, 2)}\n`;
  const file = stepOutputs(currentStep, stored.state).find(({ agent }) => !agent)?.file ?? CLASSIFICATION_FILE;
  writePipelineFile(project, file, text);
  await new StepOutputStore(project).write(file, { at: Date.now(), text });
  return { result: enabled.map(([name]) => name).join(', ') || (isShort ? SHORT : 'standard') };
};
