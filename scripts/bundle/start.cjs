// Each program in dist/ is this file, with its name filled in. It loads the program's chunks as they are asked for.
'use strict';
const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

/** These take Node time to set up, and many calls never use them. */
const DEFERRED = /^(?:node:)?(?:child_process|crypto|fs\/promises|os)$/;

const PROGRAM = '{{name}}';
const chunks = new Map();

/** Compiled code fits only the Node that made it. Without it, a chunk only loads more slowly. */
function cacheOf(file) {
  try {
    return readFileSync(`${file}.${process.version}.cache`);
  } catch {
    return undefined;
  }
}

function start(name) {
  if (!chunks.has(name)) {
    const filename = `${__dirname}/chunks/${PROGRAM}/${name}`;
    const script = new Script(readFileSync(filename).toString(), { filename, cachedData: cacheOf(filename) });
    const chunk = {};
    script.runInThisContext()(chunk, load, __dirname, __filename);
    chunks.set(name, chunk.exports);
  }
  return chunks.get(name);
}

/** Stands for a module, and loads it when first looked into. */
function deferred(id) {
  let loaded;
  const real = () => (loaded ??= require(id));
  const describe = (_, key) => ({ ...Object.getOwnPropertyDescriptor(real(), key), configurable: true });
  return new Proxy(
    {},
    { get: (_, key) => real()[key], ownKeys: () => Reflect.ownKeys(real()), getOwnPropertyDescriptor: describe },
  );
}

function load(id) {
  if (id.startsWith('./')) return start(id.slice(2));
  return DEFERRED.test(id) ? deferred(id) : require(id);
}
load.resolve = require.resolve;

// Once no work is left, this spares Node freeing its heap piece by piece.
process.once('beforeExit', () => process.exit());
start(`${PROGRAM}.js`);
