import { expect, onTestFinished, test } from 'vitest';
import { shellJoin } from '../../../../src/shared/text.ts';
import { scene } from '../../../support/scene.ts';
import { bundle } from '../../../support/scratch.ts';
import { hasTmux, openTerminal } from '../../../support/terminal.ts';

const here = scene('main');

test.skipIf(!hasTmux).each([
  ['', true],
  ['NO_COLOR=1', false],
  ['NO_COLOR=', true],
  ['TERM=dumb', false],
  ['FORCE_COLOR=0', false],
  ['TERM=dumb FORCE_COLOR=1', true],
  ['NO_COLOR=1 FORCE_COLOR=1', false],
])('in a terminal, with %j: %s', async (variables, isColoured) => {
  const line = `${variables} ${shellJoin(process.execPath, bundle('strut'))} explain ls; cat`;
  const terminal = openTerminal(['sh', '-c', line], { home: here.home, cwd: here.dir });
  onTestFinished(terminal.close);
  await terminal.expectToShow('Passes.');
  expect(terminal.screenWithColour().includes('\x1b[32m')).toBe(isColoured);
});
