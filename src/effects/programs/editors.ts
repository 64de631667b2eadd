// Programs that can change a file in place.

import { parseProgramArgs } from '../parse-args.ts';
import type { ProgramCall, ProgramHandler } from '../program-call.ts';
import { emitReadsOrStdin, emitWrite, underNames } from './file-effects.ts';

const SED_WRITES = /(?:^|[;\n{]|\/[gpiI\d]*|\$|\b\d+)\s?w\s+([\w./-]+)\s*$/gm;
const AWK_WRITES = /\bprintf?\b(?:[^;{}"\n>]|"[^"\n]{0,500}"){0,500}>>?\s*"([^"\n]+)"\s*(?:[;}\n]|$)/g;
const AWK_MAY_WRITE = /\bsystem\s*\(|\|\s*(?:"|getline)|\bprintf?\b[^;{}\n]{0,500}>/;
const SAVES = /(?:^|\|)\s*:?(?:%|\d*,?[\d$]*)(?:wq?a?|x|xit|write|update|saveas)!?(?: +([^|\s]+))? *(?=\||$)/gm;

function edit(call: ProgramCall, words: string[], backup?: string): void {
  for (const word of words) {
    if (backup) emitWrite(call, word + backup);
    emitWrite(call, word);
  }
}

const sed: ProgramHandler = (call) => {
  // BSD sed takes the suffix as a word of its own.
  const args = call.args.filter((arg, at) => !(call.args[at - 1] === '-i' && /^(\.\w+)?$/.test(arg)));
  const options = parseProgramArgs(args, { valued: '-e --expression -f --file -l', attached: '-i -I --in-place' });
  const files = [...options.operands];
  const scripts = options.has('-e --expression -f --file') ? options.values('-e --expression') : files.splice(0, 1);
  if (options.has('-i -I --in-place')) edit(call, files, options.value('-i -I --in-place'));
  else emitReadsOrStdin(call, files);
  for (const [, word = ''] of scripts.join('\n').matchAll(SED_WRITES)) emitWrite(call, word);
};

const awk: ProgramHandler = (call) => {
  const options = parseProgramArgs(call.args, {
    valued: '-F -v -f --file -i --include -e --source --assign',
    stopAtOperand: true,
  });
  const words = [...options.operands];
  const program = (options.has('-f --file -e --source') ? options.value('-e --source') : words.shift()) ?? '';
  const files = words.filter((word) => !/^\w+=/.test(word));
  if (options.values('-i --include').some((name) => name.startsWith('inplace'))) edit(call, files);
  else emitReadsOrStdin(call, files);
  for (const [, word = ''] of program.matchAll(AWK_WRITES)) emitWrite(call, word);
  if (options.has('-f --file') || AWK_MAY_WRITE.test(program)) call.markOpaque();
};

/** ed, ex and vim change a file when their orders say to save it. */
const lineEditor: ProgramHandler = async (call) => {
  const options = parseProgramArgs(call.args, { valued: call.name === 'ed' ? '-p' : '-c --cmd -u -i -S -T' });
  const files = options.operands.filter((word) => !word.startsWith('+') && word !== '-');
  const given = [...options.values('-c --cmd'), ...options.operands.filter((word) => word.startsWith('+'))];
  const orders = [...given.map((order) => order.replace(/^\+/, '')), (await call.stdin()) ?? 'w'].join('\n');
  const saves = [...orders.matchAll(SAVES)];
  call.markOpaque();
  if (!saves.length) emitReadsOrStdin(call, files);
  edit(call, [...new Set(saves.flatMap(([, named]) => named ?? files))]);
};

const yq: ProgramHandler = (call) => {
  const options = parseProgramArgs(call.args, { valued: '-o --output-format -p --input-format -I --indent' });
  const files = options.operands.slice(/^(e|ea|eval|eval-all)$/.test(options.operands[0] ?? '') ? 2 : 1);
  if (options.has('-i --inplace --in-place')) edit(call, files);
  else emitReadsOrStdin(call, files);
};

export const EDITORS: Record<string, ProgramHandler> = {
  ...underNames('sed gsed', sed),
  ...underNames('awk gawk mawk nawk', awk),
  ...underNames('ed ex vi vim nvim', lineEditor),
  ...underNames('dos2unix unix2dos', (call) => {
    const options = parseProgramArgs(call.args, { valued: '-c' });
    if (options.has('-i --info')) return;
    edit(
      call,
      options.operands.filter((_, at) => !options.has('-n --newfile') || at % 2),
    );
  }),
  yq,
  sd(call) {
    const options = parseProgramArgs(call.args, { valued: '-f --flags -n' });
    (options.has('-p --preview') ? emitReadsOrStdin : edit)(call, options.operands.slice(2));
  },
};
