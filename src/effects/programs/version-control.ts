import type { Program } from '../call.ts';

export const VERSION_CONTROL: Record<string, Program> = {};
