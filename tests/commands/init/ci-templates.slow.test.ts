import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { gitlabScan } from '../../../src/commands/init/ci-templates.ts';
import { scene } from '../../support/scene.ts';
import { exec } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';

// It needs the npm registry, which a developer may be without.
test.runIf(process.env.CI)(
  'the CI scan that init writes passes a clean history, and names the commit that leaked',
  async () => {
    const { dir, home, repo } = scene('no-ci');
    await scene(() => repo, home).strut('init');
    const { steps } = parse(readFileSync(`${dir}/.github/workflows/secret-scan.yml`, 'utf8')).jobs['secret-scan'];
    const { run } = steps.at(-1);
    expect(parse(gitlabScan('test'))['secret-scan'].script).toEqual([run]);
    // The script fetches secretlint, so it needs the way to the registry that installed the tests' own packages.
    const { NODE_EXTRA_CA_CERTS, npm_config_registry, npm_config_cache, https_proxy } = process.env;
    const env = { NODE_EXTRA_CA_CERTS, npm_config_registry, npm_config_cache, https_proxy, TMPDIR: home };
    const scan = () => exec('bash', ['-e', '-c', run], { home, cwd: dir, env });

    expect(await scan()).toMatchObject({ code: 0 });
    const leak = repo
      .commit({ 'src/key.js': `const key = '${secrets.github_token}';\n` })
      .ask('log', '-1', '--format=%h');
    repo.commit({ 'src/key.js': null });
    const { code, stdout } = await scan();
    expect(code).toBe(1);
    expect(stdout).toContain(`${leak}.txt`);
    expect(stdout).not.toContain(secrets.github_token);
  },
);
