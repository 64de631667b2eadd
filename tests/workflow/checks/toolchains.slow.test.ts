import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECK_KINDS, type CheckKind } from '../../../src/project/policy/checks-schema.ts';
import { readText } from '../../../src/shared/files.ts';
import { Repo } from '../../support/repo.ts';
import { scene } from '../../support/scene.ts';
import { checksOf } from './checking.ts';
import { SAMPLES } from './sample-projects.ts';
import { needs } from './toolchain.ts';

/** A distribution's pytest belongs to the distribution's Python, which need not come first. */
const PATHS = [`${process.env.PATH}`, `/usr/bin:${process.env.PATH}`];

test.for(Object.entries(SAMPLES))('%s, for real', { timeout: 600_000 }, async ([name, sample], context) => {
  const env = await needs(context, name, sample.needs, ...PATHS.map((PATH) => ({ ...sample.env, PATH })));
  const s = scene((dir) => new Repo(dir).init().commit(sample.files).branch('work'));
  const checks = await checksOf(s, env);

  const applying = CHECK_KINDS.filter((verb) => sample.breaks[verb]);
  for (const verb of CHECK_KINDS)
    expect((await checks.commandsFor(verb)).length, verb).toBe(Number(applying.includes(verb)));
  for (const result of await checks.verify(applying)) expect(result.state, JSON.stringify(result)).toBe('passed');

  for (const [verb, files] of Object.entries(sample.breaks)) {
    s.repo.put(files);
    const [result] = await checks.verify([verb as CheckKind]);
    expect(result.evidence.outcome, JSON.stringify(result)).toBe('failed');
    if (verb === 'test') expect(await checks.missingRedRun()).toBeUndefined();
    s.repo.git('reset', '-q', '--hard').git('clean', '-qfd');
  }

  if (!sample.formats) return;
  const [path, before, after] = sample.formats;
  s.repo.put({ [path]: before });
  await checks.format(path);
  expect(readText(join(s.dir, path))).toBe(after);
});
