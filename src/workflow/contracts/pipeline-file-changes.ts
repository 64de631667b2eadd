// Finds a tool call's changes to the files in .pipeline/ that belong to a step or to strut.

import { type Effect, isFileEffect } from '../../effects/effect.ts';
import type { Project } from '../../project/project.ts';
import { isWithin, relativePosixPath } from '../../shared/files.ts';
import type { ActiveRun } from '../active-run.ts';
import type { WorkflowStep } from '../definition/workflow.ts';
import { type StepOutput, stepOutputs } from '../outputs.ts';
import { ENGINE_FILES, isOutputWrittenByEngine, MAX_OUTPUT_BYTES, possibleOutputs, usesPipelineDir } from './layout.ts';
import { hashCodeAndSpec, StepOutputStore } from './output-store.ts';

export interface PipelineFileChange {
  /** Relative to the project root. It may be a folder. */
  path: string;
  /** The step output at this path, and whether the run expects it now. Absent for a file that strut writes itself. */
  expectedOutput?: { step: WorkflowStep; output: StepOutput; isDue: boolean };
  /** Set if the file exists after the call, with its content if that is known in advance. */
  resultingFile?: { content?: string };
}

function changesOf(effect: Effect): PipelineFileChange[] {
  if (!isFileEffect(effect)) return [];
  if (effect.kind === 'move') return [{ path: effect.from }, { path: effect.path, resultingFile: {} }];
  return [{ path: effect.path, resultingFile: effect.kind === 'write' ? { content: effect.content } : undefined }];
}

export class PipelineFileChanges {
  readonly changes: PipelineFileChange[];

  constructor(
    private readonly project: Project,
    private readonly activeRun: ActiveRun,
    effects: readonly Effect[],
  ) {
    const all = usesPipelineDir(activeRun.stored.workflow) ? effects.flatMap(changesOf) : [];
    this.changes = all.flatMap((it) => this.#classify({ ...it, path: relativePosixPath(project.root, it.path) }));
  }

  /**
   * Records who writes an output. This is done before the call, as the client does not report the end of every call.
   * The record counts only once the file on disk matches it.
   */
  async record({ expectedOutput, resultingFile }: PipelineFileChange, agent: string | undefined): Promise<void> {
    const text = resultingFile?.content;
    if (!expectedOutput?.isDue || text === undefined || text.length > MAX_OUTPUT_BYTES) return;
    const subject = text.includes('verdict') ? await hashCodeAndSpec(this.activeRun.inspector()) : undefined;
    await new StepOutputStore(this.project).write(expectedOutput.output.file, { at: Date.now(), agent, text, subject });
  }

  #classify(change: PipelineFileChange): PipelineFileChange[] {
    const { stored, currentStep } = this.activeRun;
    // Some file systems ignore case.
    const path = change.path.toLowerCase();
    for (const step of [currentStep, ...stored.workflow.steps]) {
      const output = possibleOutputs(step).find(({ file }) => file.toLowerCase() === path);
      if (!output) continue;
      const isDue = step === currentStep && stepOutputs(step, stored.state).some(({ file }) => file === output.file);
      return [isOutputWrittenByEngine(step) ? change : { ...change, expectedOutput: { step, output, isDue } }];
    }
    const isAffected = (file: string) =>
      isWithin(`/${file}`, `/${path}`) || (!change.resultingFile && isWithin(`/${path}`, `/${file}`));
    return ENGINE_FILES.some(isAffected) ? [change] : [];
  }
}
