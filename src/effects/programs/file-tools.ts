// Programs that make, empty or remove the files that they name.
import { ancestors } from '../../base/files.ts';
import type { Call, Program } from '../call.ts';
import { glob } from '../glob.ts';
import { readOptions } from '../options.ts';
import { appendFile, contentOf, deleteFile, each, entryAt, printNothing, readFile, writeFile } from './files.ts';

function makeFolder(call: Call, word: string): void {
  const path = call.locate(word);
  if (!path || entryAt(call, word)) return;
  const real = call.disk.real(path);
  const isBlocked = [...ancestors(real)].some((above) => call.disk.entry(above)?.type === 'file');
  if (!isBlocked) call.disk.put(real, { type: 'folder' });
}

const rm: Program = (call) => {
  const options = readOptions(call.args, { long: '--recursive' });
  const recursive = options.has('-r -R --recursive') || call.name.startsWith('trash');
  for (const word of options.operands) deleteFile(call, word, recursive);
  printNothing(call);
};

const tee: Program = async (call) => {
  const options = readOptions(call.args, { long: '--append' });
  const text = options.operands.length ? await call.stdin() : undefined;
  for (const word of options.operands) await (options.has('-a --append') ? appendFile : writeFile)(call, word, text);
  call.print(call.stdin);
};

export const FILE_TOOLS: Record<string, Program> = {
  ...each('rm unlink trash trash-put', rm),
  ...each('tee sponge', tee),
  ...each('rimraf del-cli', (call) => {
    for (const word of readOptions(call.args).operands) {
      const found = glob(word, call);
      for (const path of found.length ? found : [word]) deleteFile(call, path, true);
    }
  }),
  ...each('mkdir mkdirp', (call) => {
    for (const word of readOptions(call.args, { valued: '-m --mode' }).operands) makeFolder(call, word);
    printNothing(call);
  }),

  touch(call) {
    const options = readOptions(call.args, { valued: '-d --date -r --reference -t' });
    if (options.has('-c --no-create')) return;
    for (const word of options.operands) if (!entryAt(call, word)) writeFile(call, word, '');
    printNothing(call);
  },

  truncate(call) {
    const options = readOptions(call.args, { valued: '-s --size -r --reference' });
    for (const word of options.operands) writeFile(call, word, options.value('-s --size') === '0' ? '' : undefined);
  },

  fallocate(call) {
    for (const word of readOptions(call.args, { valued: '-l --length -o --offset' }).operands) writeFile(call, word);
  },

  shred(call) {
    const options = readOptions(call.args, { valued: '-n --iterations -s --size --random-source' });
    for (const word of options.operands) (options.has('-u --remove') ? deleteFile : writeFile)(call, word);
  },

  async dd(call) {
    const setting = (name: string) => call.args.findLast((arg) => arg.startsWith(`${name}=`))?.slice(name.length + 1);
    const [from = '-', to] = [setting('if'), setting('of')];
    readFile(call, from, { unseen: to !== undefined });
    const isWhole = !['count', 'skip', 'seek', 'conv', 'oflag'].some(setting);
    if (to !== undefined) writeFile(call, to, isWhole ? await contentOf(call, from)() : undefined);
  },
};
