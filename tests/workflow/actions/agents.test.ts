import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Workspace } from '../../../src/project/workspace.ts';
import { findWorkflow } from '../../../src/workflow/definition/catalog.ts';
import type { StepAgent } from '../../../src/workflow/definition/workflow.ts';
import { bareEnv, ROOT } from '../../support/environment.ts';
import { SHIPPED_AGENTS } from '../../support/played-model.ts';
import { scene } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';

const home = scratchDir();
const { workflow } = findWorkflow(await new Workspace({ cwd: home, env: bareEnv(home) }).currentProject(), 'strut');
const jobs = workflow.steps.flatMap(({ id, agent, completion }) =>
  ([agent ?? []].flat() as StepAgent[]).map(({ name, model }) => ({
    id,
    name,
    model,
    contract: completion?.require_contract,
  })),
);

function shipped(name: string) {
  const { frontMatter = '', body = '' } = SHIPPED_AGENTS.find((agent) => agent.name === name) ?? {};
  const examples = [...body.matchAll(/^```(?:json|markdown)\n(.*?)^```/gms)].map(([, text = '']) => text);
  return { keys: parse(frontMatter), examples };
}

test.each(jobs)('$name is shipped for step $id', ({ name, model }) => {
  expect(shipped(name).keys).toEqual({ name, model, description: expect.any(String), tools: expect.any(String) });
});

test.each(jobs.filter(({ contract }) => contract))(
  '$name has no shell, and its example meets the $contract contract',
  ({ name, contract }) => {
    const { keys, examples } = shipped(name);
    // The scanner revises the spec of a small change.
    expect(keys.tools).toBe(`Read, Grep, Glob, Write${name === 'strut-scanner' ? ', Edit' : ''}`);
    const ajv = new Ajv();
    const schema = JSON.parse(readFileSync(join(ROOT, 'schemas/contracts', `${contract}.schema.json`), 'utf8'));
    expect(ajv.validate(schema, JSON.parse(examples[0] ?? '')), ajv.errorsText()).toBe(true);
  },
);

test.each(['strut-spec-writer', 'strut-scanner'])("%s's example of a spec passes the lint", async (name) => {
  const [spec = '', tasks = ''] = shipped(name).examples.slice(-2);
  const project = scene('main');
  project.repo.branch('004-cancel-order');
  project.repo.put({ 'specs/004-cancel-order/spec.md': spec, 'specs/004-cancel-order/tasks.md': tasks });
  const { code, stdout, stderr } = await project.strut('spec', 'lint');
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain('004-cancel-order');
});
