import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shellQuote } from '../../../src/shared/text.ts';
import { ROOT } from '../../support/environment.ts';
import { Home } from '../../support/home.ts';
import { exec, put, scratchDir } from '../../support/scratch.ts';

const FIND_NODE = join(ROOT, 'src/commands/install/shell/find-node.sh');

/** The real Node, claiming other versions. */
function nodeAt(dir: string, path: string, versions: object = {}): string {
  const claim = `Object.defineProperty(process, 'versions', { value: ${JSON.stringify({ ...process.versions, ...versions })} });`;
  put(dir, { [path]: `#!/bin/sh\nexec ${shellQuote(process.execPath)} "$1" ${shellQuote(claim)}"$2"\n` });
  chmodSync(join(dir, path), 0o755);
  return join(dir, path);
}

async function findNode(home: string, PATH: string, abi = ''): Promise<string> {
  const script = '. "$0"; find_node "$1" && printf %s "$node"';
  return (await exec('/bin/sh', ['-c', script, FIND_NODE, abi], { home, env: { PATH } })).stdout;
}

describe('finding Node', () => {
  test.each([
    '.nvm/versions/node/v22.1.0/bin/node',
    '.local/share/fnm/node-versions/v22.1.0/installation/bin/node',
    'Library/Application Support/fnm/node-versions/v22.1.0/installation/bin/node',
    '.volta/tools/image/node/22.1.0/bin/node',
    '.asdf/installs/nodejs/22.1.0/bin/node',
    '.local/share/mise/installs/node/22.1.0/bin/node',
  ])('in %s', async (path) => {
    const { dir } = new Home();
    const node = nodeAt(dir, path);
    expect(await findNode(dir, '/nowhere')).toBe(node);
  });

  test('passes over one that is too old, or relative to the project', async () => {
    const dir = scratchDir();
    nodeAt(dir, 'old/node', { node: '20.18.3' });
    nodeAt(dir, 'relative/node');
    const good = nodeAt(dir, 'good/node', { node: '22.0.0' });
    expect(await findNode(dir, `${dir}/old:relative::${dir}/good`)).toBe(good);
  });

  test('prefers one that can load the addon, and settles for any', async () => {
    const dir = scratchDir();
    const other = nodeAt(dir, 'bin/node', { modules: '901', napi: '9' });
    const same = nodeAt(dir, '.nvm/versions/node/v22.1.0/bin/node', { modules: '902', napi: '9' });
    expect(await findNode(dir, `${dir}/bin`, '902')).toBe(same);
    expect(await findNode(dir, `${dir}/bin`, '903')).toBe(other);
    const recent = nodeAt(dir, '.volta/tools/image/node/24.1.0/bin/node', { modules: '904', napi: '10' });
    expect(await findNode(dir, `${dir}/bin`, '903')).toBe(recent);
  });
});
