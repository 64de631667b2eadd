// The values that types.ts declares. The built-in gates get the same ones, and more, from ../../api.ts.
export { globMatcher } from '../../../base/globs.ts';
export { run, write } from '../../../base/problem.ts';
export { sample } from '../../../base/text.ts';
export { runsCommand } from '../../../workflow/requirements/commands.ts';
export { defineModule, refuse } from '../../define.ts';
