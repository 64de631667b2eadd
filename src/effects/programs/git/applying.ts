import type { Subcommand } from './git-call.ts';

export const APPLYING: Record<string, Subcommand> = {};
