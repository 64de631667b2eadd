// What passes between strut and the process that runs a folder of modules. It takes one job at a time.
import type { ModuleSource } from '../../project/policy/module-folder.ts';
import type { Module } from './api/types.ts';

/** The exact text that the person trusted. The host reads no code from disk. */
export interface ModuleSources {
  dir: string;
  files: ModuleSource[];
  strutDir: string;
}

export interface ModuleMetadata extends Pick<Module, 'description' | 'on' | 'mode'> {
  /** Each at its default, unless policy sets it. */
  options: Record<string, unknown>;
  hasCheck: boolean;
  hasAfter: boolean;
}

export type HostJob = { id: string; path: string; root: string } & (
  | { task: 'describe'; chosen: Record<string, unknown>; policies: string[] }
  | { task: 'check' | 'after'; context: unknown }
);

export type DescribeJob = HostJob & { task: 'describe' };

/** The result of a job, or of a call to the context. */
export type HostResult = { value?: unknown; error?: string };

export type MessageToHost =
  { folder: ModuleSources } | { job: HostJob; env: object } | ({ answers: number } & HostResult);

export type MessageFromHost = { asks: number; handle: number; args: unknown[] } | HostResult;

/** Stands for a function of the context, which stays with strut and is called by message. */
export const FUNCTION_HANDLE_KEY = '$handle';

/** A copy of plain data, in which `swap` has replaced the parts that it has a value for. */
export function deepReplace(data: unknown, swap: (part: unknown) => unknown): unknown {
  const swapped = swap(data);
  if (swapped || !data || typeof data !== 'object') return swapped ?? data;
  if (Array.isArray(data)) return data.map((item) => deepReplace(item, swap));
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, deepReplace(item, swap)]));
}
