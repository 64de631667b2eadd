import type { Redirection } from 'unbash';
import { type Call, type Stream, UNKNOWN } from '../call.ts';
import type { Run } from '../effect.ts';
import { appendFile, readFile, writeFile } from '../programs/files.ts';
import { hide, inputOf, joined, streamOf } from '../streams.ts';
import type { Io, Shell, Status } from './shell.ts';
import { Words } from './words.ts';

interface OpenFile {
  word: string;
  appends: boolean;
  printed: Stream[];
}

const DESCRIPTOR_NAMES = new Map([
  ['/dev/stdout', '1'],
  ['/dev/stderr', '2'],
]);

/** Does `work` with its input and output redirected, then writes what it printed to the files. */
export async function redirected(
  shell: Shell,
  redirections: readonly Redirection[],
  io: Io,
  work: (io: Io) => Promise<Status>,
): Promise<Status> {
  if (!redirections.length) return work(io);
  const { line } = shell;
  const words = new Words(shell, io);
  const opening: Run = { kind: 'run', path: '', argv: [], name: '', opaque: false };
  const call = line.callOf(opening, shell.launch(io));
  const outputs = new Map([[1, io.stdout]]);
  const files: OpenFile[] = [];
  const inputs: Parameters<Call['emit']> = [];
  let { stdin } = io;
  for (const redirection of redirections) {
    const { descriptor, operator } = redirection;
    const usual = operator.startsWith('<') ? 0 : 1;
    const fd = descriptor ? (descriptor.type === 'FileDescriptor' ? descriptor.value : -1) : usual;
    if (redirection.type !== 'Redirect') {
      const { type } = redirection;
      const text =
        type === 'HereDoc'
          ? await words.heredoc(redirection)
          : `${redirection.target ? await words.text(redirection.target) : ''}\n`;
      stdin = fd ? inputOf() : inputOf(text);
      continue;
    }
    const start = line.effects.length;
    const [word = UNKNOWN] = redirection.target ? await words.fields([redirection.target]) : [''];
    const copied = operator.endsWith('&') && /^(\d+-?|-)$/.test(word) ? word : DESCRIPTOR_NAMES.get(word);
    if (operator === '<' || operator === '<&') {
      const text = copied ? streamOf() : readFile({ ...call, emit: (...reads) => void inputs.push(...reads) }, word);
      const reads = [...line.readsSince(start), ...inputs.filter((effect) => effect.kind === 'read')];
      stdin = fd ? inputOf() : { text, reads };
    } else if (copied) {
      outputs.set(fd, outputs.get(Number.parseInt(copied, 10)) ?? []);
    } else {
      const printed = fd === 1 ? [] : [streamOf()];
      files.push({ word, appends: operator.endsWith('>>') || operator === '<>', printed });
      outputs.set(fd, printed);
    }
  }
  const start = line.effects.length;
  const stdout = outputs.get(1) ?? [];
  const status = await work({ stdin, stdout });
  call.emit(...inputs);
  if (files.some(({ printed }) => printed === stdout)) hide([...stdin.reads, ...line.readsSince(start)]);
  for (const { word, appends, printed } of files) {
    const text = word === '/dev/null' ? '' : await joined(printed)();
    await (appends ? appendFile : writeFile)(call, word, text);
  }
  const run = line.effects[start];
  if (opening.opaque && run?.kind === 'run') run.opaque = true;
  else if (opening.opaque) line.markOpaque();
  return status;
}
