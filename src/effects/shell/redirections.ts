import type { Redirection } from 'unbash';
import type { RunEffect } from '../effect.ts';
import { concatLazyText, lazyTextOf, markUnseen, stdinOf } from '../lazy-text.ts';
import { type LazyText, type ProgramCall, UNKNOWN } from '../program-call.ts';
import { emitAppend, emitRead, emitWrite } from '../programs/file-effects.ts';
import type { Shell, ShellIo, ShellStatus } from './shell.ts';
import { WordExpander } from './word-expander.ts';

interface OpenFile {
  word: string;
  appends: boolean;
  printed: LazyText[];
}

const DESCRIPTOR_NAMES = new Map([
  ['/dev/stdout', '1'],
  ['/dev/stderr', '2'],
]);

/** Does `work` with its input and output redirected, then writes what it printed to the files. */
export async function withRedirections(
  shell: Shell,
  redirections: readonly Redirection[],
  io: ShellIo,
  work: (io: ShellIo) => Promise<ShellStatus>,
): Promise<ShellStatus> {
  if (!redirections.length) return work(io);
  const { analysis: line } = shell;
  const words = new WordExpander(shell, io);
  const opening: RunEffect = { kind: 'run', path: '', argv: [], name: '', opaque: false };
  const call = line.createCall(opening, shell.processContext(io));
  const outputs = new Map([[1, io.stdout]]);
  const files: OpenFile[] = [];
  const inputs: Parameters<ProgramCall['emit']> = [];
  let { stdin } = io;
  for (const redirection of redirections) {
    const { descriptor, operator } = redirection;
    const usual = operator.startsWith('<') ? 0 : 1;
    const fd = descriptor ? (descriptor.type === 'FileDescriptor' ? descriptor.value : -1) : usual;
    if (redirection.type !== 'Redirect') {
      const { type } = redirection;
      const text =
        type === 'HereDoc'
          ? await words.expandHeredoc(redirection)
          : `${redirection.target ? await words.expandToText(redirection.target) : ''}\n`;
      stdin = fd ? stdinOf() : stdinOf(text);
      continue;
    }
    const start = line.effects.length;
    const [word = UNKNOWN] = redirection.target ? await words.expandToFields([redirection.target]) : [''];
    const copied = operator.endsWith('&') && /^(\d+-?|-)$/.test(word) ? word : DESCRIPTOR_NAMES.get(word);
    if (operator === '<' || operator === '<&') {
      const text = copied ? lazyTextOf() : emitRead({ ...call, emit: (...reads) => void inputs.push(...reads) }, word);
      const reads = [...line.readsSince(start), ...inputs.filter((effect) => effect.kind === 'read')];
      stdin = fd ? stdinOf() : { text, reads };
    } else if (copied) {
      outputs.set(fd, outputs.get(Number.parseInt(copied, 10)) ?? []);
    } else {
      const printed = fd === 1 ? [] : [lazyTextOf()];
      files.push({ word, appends: operator.endsWith('>>') || operator === '<>', printed });
      outputs.set(fd, printed);
    }
  }
  const start = line.effects.length;
  const stdout = outputs.get(1) ?? [];
  const status = await work({ stdin, stdout });
  call.emit(...inputs);
  if (files.some(({ printed }) => printed === stdout)) markUnseen([...stdin.reads, ...line.readsSince(start)]);
  for (const { word, appends, printed } of files) {
    const text = word === '/dev/null' ? '' : await concatLazyText(printed)();
    await (appends ? emitAppend : emitWrite)(call, word, text);
  }
  const run = line.effects[start];
  if (opening.opaque && run?.kind === 'run') run.opaque = true;
  else if (opening.opaque) line.markOpaque();
  return status;
}
