// A call's changes to the files that agents hand each other.
import { isWithin, pathFrom } from '../../base/files.ts';
import { type Effect, isFileEffect } from '../../effects/effect.ts';
import type { Project } from '../../project/project.ts';
import type { ActiveRun } from '../active-run.ts';
import type { Step } from '../definition/workflow.ts';
import { type Output, outputsOf } from '../outputs.ts';
import {
  CLASSIFICATION,
  DIFF,
  isEngines,
  MAX_OUTPUT_BYTES,
  MUST_NEVER,
  possibleOutputs,
  REQUEST,
  SCHEMAS,
  usesPipeline,
} from './layout.ts';
import { Records, subjectOf } from './records.ts';

const ENGINE_FILES = [REQUEST, CLASSIFICATION, DIFF, MUST_NEVER, SCHEMAS];

export interface Handover {
  /** What the call changes, from the project root. It may be a folder. */
  path: string;
  /** Absent for a file that the engine makes. */
  owed?: { step: Step; output: Output; isDue: boolean };
  /** The call leaves a file there, with this content where that can be known. */
  leaves?: { content?: string };
}

function touchesOf(effect: Effect): Pick<Handover, 'path' | 'leaves'>[] {
  if (!isFileEffect(effect)) return [];
  if (effect.kind === 'move') return [{ path: effect.from }, { path: effect.path, leaves: {} }];
  return [{ path: effect.path, leaves: effect.kind === 'write' ? { content: effect.content } : undefined }];
}

export class Handovers {
  readonly touched: Handover[];

  constructor(
    private readonly project: Project,
    private readonly running: ActiveRun,
    effects: readonly Effect[],
  ) {
    const touches = usesPipeline(running.stored.workflow) ? effects.flatMap(touchesOf) : [];
    this.touched = touches.flatMap(({ path, leaves }) => this.#claimOn({ path: pathFrom(project.root, path), leaves }));
  }

  /** Made before the call, as the client does not tell of the end of every one. It counts once the file agrees. */
  async record({ owed, leaves }: Handover, agent: string | undefined): Promise<void> {
    const text = leaves?.content;
    if (!owed?.isDue || text === undefined || text.length > MAX_OUTPUT_BYTES) return;
    const subject = text.includes('verdict') ? await subjectOf(this.running.observer()) : undefined;
    await new Records(this.project).write(owed.output.file, { at: Date.now(), agent, text, subject });
  }

  #claimOn(touch: Handover): Handover[] {
    const { stored, current } = this.running;
    // Some file systems ignore case.
    const path = touch.path.toLowerCase();
    for (const step of [current, ...stored.workflow.steps]) {
      const output = possibleOutputs(step, stored.state).find(({ file }) => file.toLowerCase() === path);
      if (!output) continue;
      const isDue = step === current && outputsOf(step, stored.state).some(({ file }) => file === output.file);
      return [isEngines(step) ? touch : { ...touch, owed: { step, output, isDue } }];
    }
    const reaches = (file: string) =>
      isWithin(`/${file}`, `/${path}`) || (!touch.leaves && isWithin(`/${path}`, `/${file}`));
    return ENGINE_FILES.some(reaches) ? [touch] : [];
  }
}
