import { randomUUID } from 'node:crypto';
import { cli } from '../../../support/cli.ts';
import { s3Env } from '../../../support/minio.ts';
import { prepared } from '../../../support/prepared.ts';
import { Repo } from '../../../support/repo.ts';
import { Scene } from '../../../support/scene.ts';
import { type Exit, scratchDir } from '../../../support/scratch.ts';

/** A clone and a HOME of its own, in a fleet. */
export class Machine extends Scene {
  env: Record<string, string> = {};

  override get agentEnv(): Record<string, string> {
    return { ...super.agentEnv, ...this.env };
  }

  fleet(args: string[], env: Record<string, string | undefined> = {}): Promise<Exit> {
    const launch = { home: this.home, cwd: this.dir, env: { ...this.env, ...env } };
    return cli(['fleet', ...args], launch);
  }
}

/** Two machines, `ann` and `bob`, that spell one new project's remote differently. The remote is never contacted. */
export function twoMachines(endpoint: string, files: Record<string, string> = {}): [Machine, Machine] {
  const name = randomUUID();
  const machine = (instance: string, url: string) => {
    const all = { 'TODO.md': '- [ ] T001 Tax\n- [ ] T002 Cart\n- [ ] T003 Pay\n', ...files };
    const repo = prepared(['fleet', all], scratchDir(), (dir) => new Repo(dir).init().commit(all));
    repo.git('remote', 'add', 'origin', url);
    return Object.assign(new Machine(repo), { env: { ...s3Env(endpoint), STRUT_INSTANCE_ID: instance } });
  };
  return [machine('ann', `git@git.invalid:shop/${name}.git`), machine('bob', `https://bob@git.invalid/Shop/${name}`)];
}
