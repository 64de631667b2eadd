// The values that types.ts declares. The built-in gates get the same ones, and more, from ../../api.ts.
export { globMatcher } from '../../../shared/globs.ts';
export { run, write } from '../../../shared/problem.ts';
export { sample } from '../../../shared/text.ts';
export { runsCommand } from '../../../workflow/requirements/command-prefix.ts';
export { defineGate as defineModule, refuse } from '../../define.ts';
