// Preloaded, it kills its process with SIGKILL at change number DIE_AT to the disk. A write is first done by half.
const fs = require('node:fs');

const { writeSync, appendFileSync, writeFileSync } = fs;
const half = (data) => data.slice(0, data.length >> 1);
const TORN = { appendFileSync, writeFileSync, write: writeSync };
let left = Number(process.env.DIE_AT);

for (const name of [...Object.keys(TORN), 'writeSync', 'rename', 'renameSync', 'unlinkSync', 'rmSync', 'rmdir']) {
  const real = fs[name];
  fs[name] = (target, ...rest) => {
    if (target !== 1 && target !== 2 && --left === 0) {
      TORN[name]?.(target, half(rest[0]));
      process.kill(process.pid, 'SIGKILL');
    }
    return real(target, ...rest);
  };
  // `promisify` goes by these.
  for (const symbol of Object.getOwnPropertySymbols(real)) fs[name][symbol] = real[symbol];
}
