// Programs that create, empty or delete the files that they name.

import { ancestors } from '../../shared/files.ts';
import { underNames } from '../collections.ts';
import { emitAppend, emitDelete, emitRead, emitWrite, entryForArg, realPathForArg } from '../file-effects.ts';
import { glob } from '../glob.ts';
import { printNothing } from '../lazy-text.ts';
import type { ProgramCall, ProgramHandler } from '../program-call.ts';
import { operandSweep } from './find-sweeps.ts';

function makeFolder(call: ProgramCall, word: string): void {
  const real = realPathForArg(call, word);
  if (!real || entryForArg(call, word)) return;
  const isBlocked = [...ancestors(real)].some((above) => call.disk.lookupNoFollow(above)?.type === 'file');
  if (!isBlocked) call.disk.put(real, { type: 'folder' });
}

const rm: ProgramHandler = (call) => {
  const options = call.options({ long: '--recursive' });
  const recursive = options.has('-r -R --recursive') || call.name.startsWith('trash');
  const swept = operandSweep(call, options.operands);
  for (const word of swept ?? options.operands) emitDelete(call, word, recursive || Boolean(swept));
  printNothing(call);
};

const tee: ProgramHandler = async (call) => {
  const options = call.options({ long: '--append' });
  const text = options.operands.length ? await call.stdin() : undefined;
  for (const word of options.operands) await (options.has('-a --append') ? emitAppend : emitWrite)(call, word, text);
  call.print(call.stdin);
};

export const FILE_TOOLS: Record<string, ProgramHandler> = {
  ...underNames('rm unlink trash trash-put', rm),
  ...underNames('tee sponge', tee),
  // Permissions and empty folders are not tracked.
  ...underNames('rmdir chmod chown chgrp', printNothing),
  ...underNames('rimraf del-cli', (call) => {
    for (const word of call.options().operands) {
      const found = glob(word, call);
      for (const path of found.length ? found : [word]) emitDelete(call, path, true);
    }
  }),
  ...underNames('mkdir mkdirp', (call) => {
    for (const word of call.options({ withValue: '-m --mode' }).operands) makeFolder(call, word);
    printNothing(call);
  }),

  touch(call) {
    const options = call.options({ withValue: '-d --date -r --reference -t' });
    if (options.has('-c --no-create')) return;
    for (const word of options.operands) if (!entryForArg(call, word)) emitWrite(call, word, '');
    printNothing(call);
  },

  truncate(call) {
    const options = call.options({ withValue: '-s --size -r --reference' });
    for (const word of options.operands) emitWrite(call, word, options.value('-s --size') === '0' ? '' : undefined);
  },

  fallocate(call) {
    for (const word of call.options({ withValue: '-l --length -o --offset' }).operands) emitWrite(call, word);
  },

  shred(call) {
    const options = call.options({ withValue: '-n --iterations -s --size --random-source' });
    for (const word of options.operands) (options.has('-u --remove') ? emitDelete : emitWrite)(call, word);
  },

  async dd(call) {
    const operand = (name: string) => call.args.findLast((arg) => arg.startsWith(`${name}=`))?.slice(name.length + 1);
    const [from = '-', to] = [operand('if'), operand('of')];
    const input = emitRead(call, from, { unseen: to !== undefined });
    const isWhole = !['count', 'skip', 'seek', 'conv', 'oflag'].some(operand);
    if (to !== undefined) emitWrite(call, to, isWhole ? await input() : undefined);
  },
};
