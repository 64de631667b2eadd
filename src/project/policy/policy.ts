import type { CheckSettings, Stack } from './checks-schema.ts';
import { type ClassifySettings, DEFAULT_CLASSIFY, mergeClassifySettings } from './classify-settings.ts';
import type { CustomRule } from './custom-rules.ts';
import { DEFAULT_LOOP, type LoopSettings } from './loop-settings.ts';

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
export interface PolicySections {
  branches: { protected: string[]; light: string[]; light_lines: number };
  checks: CheckSettings;
  classify: ClassifySettings;
  fleet: {
    bucket?: string;
    endpoint?: string;
    region?: string;
    project?: string;
    prefix: string;
    lease_seconds: number;
  };
  specs: { folders: string[]; documents: string[]; security_rules: string[] };
  tasks: { in_spec: string[]; files: string[]; lapse_minutes: number };
  loop: LoopSettings;
  resident: { enabled: boolean; idle_minutes: number };
  retention: { days: number; log_mb: number };
}

export const DEFAULT_SECTIONS: PolicySections = {
  branches: {
    protected: ['main', 'master', 'develop', 'trunk'],
    light: ['fix/', 'bugfix/', 'hotfix/', 'chore/', 'refactor/'],
    light_lines: 50,
  },
  checks: { timeout_seconds: 1800 },
  classify: DEFAULT_CLASSIFY,
  fleet: { prefix: 'strut', lease_seconds: 600 },
  specs: {
    folders: ['specs', 'openspec/changes', '.kiro/specs'],
    documents: ['spec.md', 'proposal.md', 'requirements.md', 'bugfix.md'],
    security_rules: ['.claude/rules/**/*.md'],
  },
  tasks: { in_spec: ['tasks.md'], files: ['TODO.md'], lapse_minutes: 10 },
  loop: DEFAULT_LOOP,
  resident: { enabled: true, idle_minutes: 30 },
  retention: { days: 90, log_mb: 1024 },
};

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
  /** The project's rules, then the global ones. Both come before the built-in ones. */
  files: FileClassGlobs[];
  stacks: Record<string, Stack>;
}

export const DEFAULT_POLICY: Policy = { ...DEFAULT_SECTIONS, gates: {}, rules: [], files: [], stacks: {} };

export function mergePolicy(base: Policy, file: PolicyFile): Policy {
  const gates = { ...base.gates };
  for (const [id, settings] of Object.entries(file.gates ?? {})) {
    gates[id] = { ...gates[id], ...(typeof settings === 'string' ? { mode: settings } : settings) };
  }
  const names = Object.keys(DEFAULT_SECTIONS) as (keyof PolicySections)[];
  const sections = Object.fromEntries(names.map((name) => [name, { ...base[name], ...file[name] }]));
  const stacks = { ...base.stacks, ...file.stacks };
  sections.classify = mergeClassifySettings(base.classify, file.classify);
  const rules = [...base.rules, ...(file.rules ?? [])];
  return { ...base, ...sections, gates, rules, stacks, files: file.files ? [file.files, ...base.files] : base.files };
}
