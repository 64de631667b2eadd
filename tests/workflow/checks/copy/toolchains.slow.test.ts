// Each toolchain installs for real, offline. The person then edits a file, and the copy must not see that.

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../../../support/scratch.ts';
import { contentsOf, HALF_EDITED, Original, WORKSPACE } from '../copying.ts';
import { CARGO_ENV, GO_ENV, needs } from '../toolchain.ts';

const manifest = (lib: string) =>
  JSON.stringify({ ...JSON.parse(WORKSPACE['package.json']), dependencies: { lib, dep: 'file:dep.tgz' } });

const MANAGERS = {
  npm: { probe: 'npm -v', lib: '*', install: 'npm install --offline', again: 'npm ci --offline', node: 'node' },
  pnpm: { probe: 'pnpm -v', lib: 'workspace:*', install: 'pnpm install --offline', node: 'node' },
  yarn: { probe: 'yarn -v | grep ^1', lib: '*', install: 'yarn install --offline', node: 'node' },
  'yarn-pnp': { probe: 'yarn-berry -v', lib: 'workspace:*', install: 'yarn-berry install', node: 'yarn-berry node' },
};

test.for(Object.entries(MANAGERS))('a workspace of %s', async ([name, manager], context) => {
  const { probe, lib, install, node } = manager;
  const o = new Original({
    ...WORKSPACE,
    'package.json': manifest(lib),
    'pnpm-workspace.yaml': "packages: ['packages/*']\n",
    // With a peer dependency, Yarn gives it a virtual path.
    'package/package.json': JSON.stringify({
      name: 'dep',
      version: '1.0.0',
      peerDependencies: name === 'yarn-pnp' ? { lib: '*' } : {},
    }),
    'package/index.js': "module.exports = 'dep';",
  });
  await needs(context, name, probe);
  await o.run(`chmod +x packages/lib/cli.js; tar czf dep.tgz package; ${install}`);
  o.repo.commit().put(HALF_EDITED);
  const show = `${node} -p "require('lib') + ' ' + require('dep')"; ${name === 'yarn-pnp' ? 'yarn-berry run ' : 'node_modules/.bin/'}lib-cli`;
  expect(await o.run(show)).toBe('half edited dep\nhalf edited');
  await o.inCopy(async ({ run }) => {
    expect(await run(show)).toBe('committed dep\ncommitted');
    expect(await run(`grep -rlF '${o.repo.dir}' . --exclude-dir=.git || true`)).toBe('');
    expect(await run('again' in manager ? manager.again : install)).not.toMatch(/removed|Recreating/);
    await run(`rm -rf node_modules; ${install}; [ ! -d node_modules/dep ] || echo >> node_modules/dep/index.js`);
    expect(await run(show)).toBe('committed dep\ncommitted');
  });
});

/** A build backend that needs nothing from an index. */
const BACKEND = `import os, zipfile
def build_editable(folder, *rest, **named):
    files = {
        "shop.pth": os.path.abspath("src"),
        "shop-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n",
        "shop-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n",
        "shop-1.dist-info/entry_points.txt": "[console_scripts]\\nshop = shop:main\\n",
    }
    files["shop-1.dist-info/RECORD"] = "".join(name + ",,\\n" for name in [*files, "shop-1.dist-info/RECORD"])
    with zipfile.ZipFile(os.path.join(folder, "shop-1-py3-none-any.whl"), "w") as wheel:
        for name, text in files.items(): wheel.writestr(name, text)
    return "shop-1-py3-none-any.whl"
`;
const says = (word: string) => ({ 'src/shop.py': `def main(): print("${word}")\n` });
const PYTHON = {
  ...says('committed'),
  '.gitignore': '__pycache__\n',
  'backend.py': BACKEND,
  'pyproject.toml': `[project]\nname = "shop"\nversion = "1"
[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n`,
};
const PIP = 'python3 -m pip install -q --no-index --disable-pip-version-check';
const SHOW = 'shop; python3 -c "import shop; shop.main()"';

test.for(['.venv', '../elsewhere'])('an editable install in the virtual environment %s', async (venv, context) => {
  const o = new Original(PYTHON, 'my shop');
  await needs(context, 'python', 'python3 -m ensurepip --version');
  await o.run(`python3 -m venv ${venv}; . ${venv}/bin/activate; ${PIP} -e .`);
  o.repo.put(says('half edited'));
  const activate = venv === '.venv' ? '. .venv/bin/activate' : 'true';
  if (venv !== '.venv') o.env.PATH = `${join(o.repo.dir, venv, 'bin')}:${o.env.PATH}`;
  const line = `${activate}; ${SHOW}; pip uninstall -qy shop; ${PIP} -e .; shop; git status -s`;
  expect(await o.runInCopy(line)).toBe('committed\ncommitted\ncommitted');
});

test("an editable install in the user's site", async (context) => {
  const o = new Original(PYTHON);
  await needs(context, 'python', 'python3 -m pip --version');
  const base = join(o.parent, 'user');
  Object.assign(o.env, { PYTHONUSERBASE: base, PATH: `${base}/bin:${o.env.PATH}`, PIP_BREAK_SYSTEM_PACKAGES: '1' });
  await o.run(`${PIP} --user -e .`);
  o.repo.put({ ...says('half edited'), 'src/private.py': '' });
  const line = `${SHOW}; python3 -c "import private" 2>/dev/null || echo missing; ${PIP} -e .`;
  expect(await o.runInCopy(line)).toBe('committed\ncommitted\nmissing');
});

test('uv', async (context) => {
  const o = new Original(PYTHON);
  o.env.UV_OFFLINE = '1';
  await needs(context, 'uv', 'uv --version');
  await o.run('uv sync');
  o.repo.commit().put(says('half edited'));
  expect(await o.runInCopy('uv run shop; uv sync --reinstall; uv run shop')).toBe('committed\ncommitted');
});

test('Go, with a module beside the project and an ignored go.work', async (context) => {
  const main = (word: string) => ({
    'main.go': `package main\nimport ("fmt"; "lib")\nfunc main() { fmt.Print(lib.Name, " ${word}") }\n`,
  });
  const o = new Original({ '.gitignore': 'go.work\n', 'go.mod': 'module shop\ngo 1.19\n', ...main('committed') });
  await needs(context, 'go', 'go version');
  Object.assign(o.env, GO_ENV);
  put(o.parent, { 'lib/go.mod': 'module lib\ngo 1.19\n', 'lib/lib.go': 'package lib\nconst Name = "lib"\n' });
  o.repo.put({ ...main('half edited'), 'go.work': `go 1.19\nuse (\n\t${o.repo.dir}\n\t../lib\n)\n` });
  expect(await o.runInCopy('go run .; echo >> ../lib/lib.go')).toBe('lib committed');
});

test('Cargo, with a crate beside the project and a shared target folder', async (context) => {
  const crate = (name: string) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
  const main = (word: string) => ({ 'src/main.rs': `fn main() { print!("{} ${word}", lib::NAME) }` });
  const o = new Original({
    '.gitignore': 'target\n',
    'Cargo.toml': `${crate('shop')}[dependencies]\nlib = { path = "../lib" }\n`,
    ...main('committed'),
  });
  o.env.RUSTUP_HOME = CARGO_ENV.RUSTUP_HOME;
  o.env.CARGO_TARGET_DIR = join(o.parent, 'shared');
  await needs(context, 'cargo', 'cargo --version', CARGO_ENV);
  put(o.parent, { 'lib/Cargo.toml': crate('lib'), 'lib/src/lib.rs': 'pub const NAME: &str = "lib";' });
  o.repo.put(main('half edited'));
  const run = 'cargo run -q --offline';
  expect(await o.run(run)).toBe('lib half edited');
  expect(await o.runInCopy(run)).toBe('lib committed');
  expect(await o.runInCopy(`test -d target/debug; ${run}`, ['src/main.rs'])).toBe('lib half edited');
});

/** A JVM that runs for a few seconds gains nothing from the optimising compiler. */
const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';

test("Maven, whose repository holds the person's build of a module", async (context) => {
  const pom = (name: string, more = '', group = 'com.shop') =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>${group}</groupId><artifactId>${name}</artifactId>
    <version>1</version><packaging>pom</packaging>${more}</project>`;
  // An import is resolved with no plugin, so nothing has to be downloaded.
  const imports = (name: string, group: string) =>
    `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>1</version><type>pom</type><scope>import</scope></dependency>`;
  const managed = `<dependencyManagement><dependencies>${imports('lib', 'com.shop')}${imports('dep', 'com.other')}</dependencies></dependencyManagement>`;
  const o = new Original({
    'pom.xml': pom('shop', '<modules><module>lib</module><module>app</module></modules>'),
    'lib/pom.xml': pom('lib'),
    'app/pom.xml': pom('app', managed),
  });
  await needs(context, 'maven', 'mvn --version');
  o.env.MAVEN_OPTS = `-Duser.home=${o.home} ${QUICK_JVM}`;
  const repository = put(join(o.home, '.m2/repository'), {
    'com/shop/lib/1/lib-1.pom': pom('lib'),
    'com/other/dep/1/dep-1.pom': pom('dep', '', 'com.other'),
  });
  const alone = 'mvn -q -o -f app validate >/dev/null 2>&1 && echo stale || echo missing';
  expect(await o.run(alone)).toBe('stale');
  const before = contentsOf(join(repository, 'com/shop'));
  expect(await o.runInCopy(`mvn -q -o validate >&2; ${alone}`)).toBe('missing');
  expect(contentsOf(join(repository, 'com/shop'))).toEqual(before);
});
