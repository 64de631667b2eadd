// What passes between strut and the process that runs a folder of modules. It takes one job at a time.
import type { SourceFile } from '../../policy/module-folder.ts';
import type { Module } from './api/types.ts';

/** The very text that was trusted. The host reads no code from disk. */
export interface Folder {
  dir: string;
  files: SourceFile[];
  strutDir: string;
}

export interface Description extends Pick<Module, 'description' | 'on' | 'mode'> {
  /** Each at its default, unless policy sets it. */
  options: Record<string, unknown>;
  checks: boolean;
  acts: boolean;
}

export type Job = { id: string; path: string; root: string } & (
  | { task: 'describe'; chosen: Record<string, unknown>; policies: string[] }
  | { task: 'check' | 'after'; context: unknown }
);

/** The end of a job, or of a question. */
export type Result = { value?: unknown; error?: string };

export type ToHost = { folder: Folder } | { job: Job; env: object } | ({ answers: number } & Result);

export type FromHost = { asks: number; handle: number; args: unknown[] } | Result;

/** Stands for a function of the context, which stays with strut and is called by message. */
export const HANDLE = '$handle';

/** A copy of plain data, in which `swap` has replaced the parts that it has a value for. */
export function swapping(data: unknown, swap: (part: unknown) => unknown): unknown {
  const swapped = swap(data);
  if (swapped || !data || typeof data !== 'object') return swapped ?? data;
  if (Array.isArray(data)) return data.map((item) => swapping(item, swap));
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, swapping(item, swap)]));
}
