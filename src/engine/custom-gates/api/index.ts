// The values that types.ts declares.
export { globMatcher } from '../../../shared/globs.ts';
export { run, write } from '../../../shared/problem.ts';
export { sample } from '../../../shared/text.ts';
export { runsCommand } from '../../../workflow/requirements/command-prefix.ts';
export { defineGate as defineModule, refuse } from '../../gate.ts';
