import type { Stack } from './checks-schema.ts';
import type { CustomRule } from './custom-rules.ts';
import type { SettingsOf } from './schema-builders.ts';
import { SECTIONS } from './sections.ts';

export const MODES = ['block', 'warn', 'off'] as const;
export type Mode = (typeof MODES)[number];

/** In the order that they are tried. */
export const FILE_CLASSES = ['test', 'spec', 'docs', 'other', 'source'] as const;
export type FileClass = (typeof FILE_CLASSES)[number];
export type FileClassGlobs = Partial<Record<FileClass, readonly string[]>>;

export interface GateSettings {
  mode?: Mode;
  [option: string]: unknown;
}

/** The sections whose keys a policy file replaces one by one. */
type PolicySections = { [Name in keyof typeof SECTIONS]: SettingsOf<(typeof SECTIONS)[Name]> };

const defaultsOf = (properties: object): object =>
  Object.fromEntries(Object.entries(properties).flatMap(([key, it]) => ('default' in it ? [[key, it.default]] : [])));

export const DEFAULT_SECTIONS = Object.fromEntries(
  Object.entries(SECTIONS).map(([name, { properties }]) => [name, defaultsOf(properties)]),
) as PolicySections;

/** A policy file as written. A null is a key with nothing under it, as when its entries are commented out. */
export type PolicyFile = { [Name in keyof PolicySections]?: Partial<PolicySections[Name]> | null } & {
  gates?: Record<string, Mode | GateSettings | null> | null;
  rules?: CustomRule[] | null;
  files?: FileClassGlobs | null;
  stacks?: Record<string, Stack> | null;
};

export interface Policy extends PolicySections {
  gates: Record<string, GateSettings>;
  /** The global ones, then the project's. */
  rules: CustomRule[];
  /** The project's globs, then the global ones. Both are tried before the built-in file classes. */
  files: FileClassGlobs[];
  stacks: Record<string, Stack>;
}

export const DEFAULT_POLICY: Policy = { ...DEFAULT_SECTIONS, gates: {}, rules: [], files: [], stacks: {} };

/** `base` with the settings of `file` on top of it. */
export function mergePolicy(base: Policy, file: PolicyFile): Policy {
  const gates = { ...base.gates };
  for (const [id, settings] of Object.entries(file.gates ?? {})) {
    gates[id] = { ...gates[id], ...(typeof settings === 'string' ? { mode: settings } : settings) };
  }
  const names = Object.keys(DEFAULT_SECTIONS) as (keyof PolicySections)[];
  const sections = Object.fromEntries(names.map((name) => [name, { ...base[name], ...file[name] }]));
  const stacks = { ...base.stacks, ...file.stacks };
  // One level deeper, so that adding a modifier keeps the patterns of `trust`.
  sections.classify = {
    paths: { ...base.classify.paths, ...file.classify?.paths },
    layers: { ...base.classify.layers, ...file.classify?.layers },
  };
  const rules = [...base.rules, ...(file.rules ?? [])];
  return { ...base, ...sections, gates, rules, stacks, files: file.files ? [file.files, ...base.files] : base.files };
}
