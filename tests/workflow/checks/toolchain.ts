// What tests of other projects' toolchains share.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, inject, type TestContext } from 'vitest';
import { exec, scratchDir } from '../../support/scratch.ts';

type Variables = Record<string, string | undefined>;

/** One build cache for the whole test run, as compiling Go's standard library takes most of a test's time. */
export const GO_ENV = { GOCACHE: process.env.GOCACHE ?? join(inject('scratchRoot'), 'go-cache'), GOPROXY: 'off' };

/** rustup would otherwise look for its toolchains in the test's empty HOME. The build folder is shared by the run. */
export const CARGO_ENV = {
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  CARGO_TARGET_DIR: join(inject('scratchRoot'), 'cargo-target'),
};

const probed = new Map<string, boolean>();

/**
 * Returns the first of the environments in which the shell command `probe` succeeds. If there is none, the test is
 * skipped, or fails if REQUIRED_TOOLCHAINS names the toolchain.
 */
export async function needs({ skip }: TestContext, toolchain: string, probe: string, ...environments: Variables[]) {
  for (const env of environments.length ? environments : [{}]) {
    const key = JSON.stringify([probe, env]);
    if (!probed.has(key)) probed.set(key, (await exec('sh', ['-c', probe], { home: scratchDir(), env })).code === 0);
    if (probed.get(key)) return env;
  }
  const problem = `${toolchain} is not installed: \`${probe}\` fails`;
  skip(!process.env.REQUIRED_TOOLCHAINS?.split(',').includes(toolchain), problem);
  return expect.fail(problem);
}
