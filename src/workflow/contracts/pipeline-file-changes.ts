// A call's changes to the files that agents hand each other.

import { type Effect, isFileEffect } from '../../effects/effect.ts';
import type { Project } from '../../project/project.ts';
import { isWithin, relativePosixPath } from '../../shared/files.ts';
import type { ActiveRun } from '../active-run.ts';
import type { WorkflowStep } from '../definition/workflow.ts';
import { type StepOutput, stepOutputs } from '../outputs.ts';
import {
  CLASSIFICATION_FILE,
  DIFF_FILE,
  isOutputWrittenByEngine,
  MAX_OUTPUT_BYTES,
  MUST_NEVER_FILE,
  possibleOutputs,
  REQUEST_FILE,
  SCHEMAS_DIR,
  usesPipelineDir,
} from './layout.ts';
import { hashCodeAndSpec, StepOutputStore } from './output-store.ts';

const ENGINE_FILES = [REQUEST_FILE, CLASSIFICATION_FILE, DIFF_FILE, MUST_NEVER_FILE, SCHEMAS_DIR];

export interface PipelineFileChange {
  /** What the call changes, from the project root. It may be a folder. */
  path: string;
  /** Absent for a file that the engine makes. */
  expectedOutput?: { step: WorkflowStep; output: StepOutput; isDue: boolean };
  /** The call leaves a file there, with this content where that can be known. */
  resultingFile?: { content?: string };
}

function touchesOf(effect: Effect): Pick<PipelineFileChange, 'path' | 'resultingFile'>[] {
  if (!isFileEffect(effect)) return [];
  if (effect.kind === 'move') return [{ path: effect.from }, { path: effect.path, resultingFile: {} }];
  return [{ path: effect.path, resultingFile: effect.kind === 'write' ? { content: effect.content } : undefined }];
}

export class PipelineFileChanges {
  readonly changes: PipelineFileChange[];

  constructor(
    private readonly project: Project,
    private readonly running: ActiveRun,
    effects: readonly Effect[],
  ) {
    const touches = usesPipelineDir(running.stored.workflow) ? effects.flatMap(touchesOf) : [];
    this.changes = touches.flatMap(({ path, resultingFile: leaves }) =>
      this.#claimOn({ path: relativePosixPath(project.root, path), resultingFile: leaves }),
    );
  }

  /** Made before the call, as the client does not tell of the end of every one. It counts once the file agrees. */
  async record(
    { expectedOutput: owed, resultingFile: leaves }: PipelineFileChange,
    agent: string | undefined,
  ): Promise<void> {
    const text = leaves?.content;
    if (!owed?.isDue || text === undefined || text.length > MAX_OUTPUT_BYTES) return;
    const subject = text.includes('verdict') ? await hashCodeAndSpec(this.running.inspector()) : undefined;
    await new StepOutputStore(this.project).write(owed.output.file, { at: Date.now(), agent, text, subject });
  }

  #claimOn(touch: PipelineFileChange): PipelineFileChange[] {
    const { stored, currentStep: current } = this.running;
    // Some file systems ignore case.
    const path = touch.path.toLowerCase();
    for (const step of [current, ...stored.workflow.steps]) {
      const output = possibleOutputs(step, stored.state).find(({ file }) => file.toLowerCase() === path);
      if (!output) continue;
      const isDue = step === current && stepOutputs(step, stored.state).some(({ file }) => file === output.file);
      return [isOutputWrittenByEngine(step) ? touch : { ...touch, expectedOutput: { step, output, isDue } }];
    }
    const reaches = (file: string) =>
      isWithin(`/${file}`, `/${path}`) || (!touch.resultingFile && isWithin(`/${path}`, `/${file}`));
    return ENGINE_FILES.some(reaches) ? [touch] : [];
  }
}
