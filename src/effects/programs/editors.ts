// Programs that can change a file in place.

import { splitLines } from '../../shared/text.ts';
import { underNames } from '../collections.ts';
import { emitReadsOrStdin, emitWrite, peekContent } from '../file-effects.ts';
import { asLines } from '../lazy-text.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler } from '../program-call.ts';
import { awkLines } from './columns.ts';
import { sedEdit } from './sed-script.ts';

const SED_WRITES = /(?:^|[;\n{]|\/[gpiI\d]*|\$|\b\d+)\s?w\s+([\w./-]+)\s*$/gm;
const AWK_WRITES = /\bprintf?\b(?:[^;{}"\n>]|"[^"\n]{0,500}"){0,500}>>?\s*"([^"\n]+)"\s*(?:[;}\n]|$)/g;
const AWK_MAY_WRITE = /\bsystem\s*\(|\|\s*(?:"|getline)|\bprintf?\b[^;{}\n]{0,500}>/;
const SAVE_COMMAND = /(?:^|\|)\s*:?(?:%|\d*,?[\d$]*)(?:wq?a?|x|xit|write|update|saveas)!?(?: +([^|\s]+))? *(?=\||$)/gm;

function editInPlace(call: ProgramCall, words: string[]): void {
  for (const word of words) emitWrite(call, word);
}

/** For a program that filters a pipe, and may hand file names on. */
function printFiltered(call: ProgramCall, filter: (text: string) => string | undefined): void {
  call.print(async () => {
    const text = await call.stdin();
    return text !== undefined && isKnown(text) ? filter(text) : undefined;
  });
}

const sed: ProgramHandler = async (call) => {
  // BSD sed takes the suffix as a word of its own.
  const args = call.args.filter((arg, at) => !(call.args[at - 1] === '-i' && /^(\.\w+)?$/.test(arg)));
  const options = parseProgramArgs(args, { withValue: '-e --expression -f --file -l', attached: '-i -I --in-place' });
  const files = [...options.operands];
  const scripts = options.has('-e --expression -f --file') ? options.values('-e --expression') : files.splice(0, 1);
  const script = scripts.join('\n');
  const isPlain = isKnown(script) && !options.has('-f --file -n --quiet --silent -z --null-data -I --posix');
  const edit = isPlain ? sedEdit(script, options.has('-E -r --regexp-extended')) : undefined;
  if (edit && !files.length) printFiltered(call, edit);
  if (options.has('-i -I --in-place')) {
    for (const file of files) {
      const before = edit && (await peekContent(call, file)());
      const backup = options.value('-i -I --in-place');
      if (backup) emitWrite(call, file + backup);
      emitWrite(call, file, before === undefined || !isKnown(before) ? undefined : edit?.(before));
    }
  } else emitReadsOrStdin(call, files);
  for (const [, word = ''] of script.matchAll(SED_WRITES)) emitWrite(call, word);
};

const awk: ProgramHandler = async (call) => {
  const options = call.options({ withValue: '-F -v -f --file -i --include -e --source --assign', stopAtOperand: true });
  const words = [...options.operands];
  const program = (options.has('-f --file -e --source') ? options.value('-e --source') : words.shift()) ?? '';
  const files = words.filter((word) => !/^\w+=/.test(word));
  if (options.values('-i --include').some((name) => name.startsWith('inplace'))) editInPlace(call, files);
  else emitReadsOrStdin(call, files);
  if (!words.length && !options.entries.length && awkLines([], program))
    printFiltered(call, (text) => asLines(awkLines(splitLines(text), program) ?? []));
  for (const [, word = ''] of program.matchAll(AWK_WRITES)) emitWrite(call, word);
  if (options.has('-f --file') || AWK_MAY_WRITE.test(program)) call.markOpaque();
  if (/system|getline|\|/.test(program))
    await (await import('./awk-program.ts')).runAwkCommands(call, program, options.values('-v --assign'));
};

/** ed, ex and vim write a file only if their commands save it. Unknown input is assumed to save. */
const lineEditor: ProgramHandler = async (call) => {
  const options = call.options({ withValue: call.name === 'ed' ? '-p' : '-c --cmd -u -i -S -T' });
  const files = options.operands.filter((word) => !word.startsWith('+') && word !== '-');
  const given = [...options.values('-c --cmd'), ...options.operands.filter((word) => word.startsWith('+'))];
  const commands = [...given.map((command) => command.replace(/^\+/, '')), (await call.stdin()) ?? 'w'].join('\n');
  const saves = [...commands.matchAll(SAVE_COMMAND)];
  call.markOpaque();
  if (!saves.length) emitReadsOrStdin(call, files);
  editInPlace(call, [...new Set(saves.flatMap(([, named]) => named ?? files))]);
};

const yq: ProgramHandler = (call) => {
  const options = call.options({ withValue: '-o --output-format -p --input-format -I --indent' });
  const files = options.operands.slice(/^(e|ea|eval|eval-all)$/.test(options.operands[0] ?? '') ? 2 : 1);
  if (options.has('-i --inplace --in-place')) editInPlace(call, files);
  else emitReadsOrStdin(call, files);
};

export const EDITORS: Record<string, ProgramHandler> = {
  ...underNames('sed gsed', sed),
  ...underNames('awk gawk mawk nawk', awk),
  ...underNames('ed ex vi vim nvim', lineEditor),
  ...underNames('dos2unix unix2dos', (call) => {
    const options = call.options({ withValue: '-c' });
    const files = options.operands.filter((_, at) => !options.has('-n --newfile') || at % 2);
    if (!options.has('-i --info')) editInPlace(call, files);
  }),
  yq,
  sd(call) {
    const options = call.options({ withValue: '-f --flags -n' });
    (options.has('-p --preview') ? emitReadsOrStdin : editInPlace)(call, options.operands.slice(2));
  },
};
