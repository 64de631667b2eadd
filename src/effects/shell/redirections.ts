import type { Redirection } from 'unbash';
import { type Destination, giveTo, hereTexts, programsIn, routeOutput, SCREEN, type Source } from '../data-flow.ts';
import type { Effect, RunEffect } from '../effect.ts';
import { emitAppend, emitRead, emitWrite, realPathForArg } from '../file-effects.ts';
import { concatLazyText, lazyTextOf, markUnseen, type ShellIo, stdinOf } from '../lazy-text.ts';
import { type LazyText, type ProgramCall, UNKNOWN } from '../program-call.ts';
import { outOfOrder } from './exactness.ts';
import { sourcesOf } from './origins.ts';
import type { Shell, ShellStatus } from './shell.ts';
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

function fileDestinations(call: ProgramCall, word: string): Destination[] {
  const path = realPathForArg(call, word);
  if (word === '/dev/tty') return [SCREEN];
  return path && word !== '/dev/null' ? [{ kind: 'file', path }] : [];
}

/** Runs `work` with its input and output redirected, then records what it printed as writes to the files. */
export async function withRedirections(
  shell: Shell,
  redirections: readonly Redirection[],
  io: ShellIo,
  work: (io: ShellIo) => Promise<ShellStatus>,
): Promise<ShellStatus> {
  if (!redirections.length) return work(io);
  const { analysis } = shell;
  const expander = new WordExpander(shell, io);
  // Not recorded. It only notes whether a target is unknown, which then makes the real command opaque.
  const placeholderRun: RunEffect = { kind: 'run', path: '', argv: [], name: '', opaque: false };
  const call = analysis.createCall(placeholderRun, shell.processContext(io));
  const outputs = new Map([[1, io.stdout]]);
  const files: OpenFile[] = [];
  const inputs: Effect[] = [];
  const sources: Source[] = [];
  let { stdin } = io;
  let hereText: string | undefined;
  for (const redirection of redirections) {
    const { descriptor, operator } = redirection;
    const defaultFd = operator.startsWith('<') ? 0 : 1;
    const fd = descriptor ? (descriptor.type === 'FileDescriptor' ? descriptor.value : -1) : defaultFd;
    if (redirection.type !== 'Redirect') {
      const first = expander.origins.length;
      const text = await expander.expandHereText(redirection);
      for (const source of sourcesOf(expander.origins.slice(first))) sources.push(source);
      hereText = text;
      stdin = fd ? stdinOf() : stdinOf(text);
      continue;
    }
    const start = analysis.effects.length;
    const [word = UNKNOWN] = redirection.target ? await expander.expandToFields([redirection.target]) : [''];
    const duplicatedFd = operator.endsWith('&') && /^(\d+-?|-)$/.test(word) ? word : DESCRIPTOR_NAMES.get(word);
    if (operator === '<' || operator === '<&') {
      const deferred = { ...call, emit: (...reads: Effect[]) => void inputs.push(...reads) };
      const text = duplicatedFd ? lazyTextOf() : emitRead(deferred, word);
      const reads = [...analysis.readsSince(start), ...inputs.filter((effect) => effect.kind === 'read')];
      stdin = fd ? stdinOf() : { text, reads };
      sources.push(...inputs.filter((effect) => effect.kind === 'read'), ...sourcesOf(expander.origins.slice(-1)));
    } else if (duplicatedFd) {
      outputs.set(fd, outputs.get(Number.parseInt(duplicatedFd, 10)) ?? []);
    } else {
      const printed = fd === 1 ? [] : [lazyTextOf()];
      files.push({ word, appends: operator.endsWith('>>') || operator === '<>', printed });
      outputs.set(fd, printed);
    }
  }
  const start = analysis.effects.length;
  const stdout = outputs.get(1) ?? [];
  // The real shell opens the files first, and fails if it cannot. Here they are written afterwards.
  const opensFiles = inputs.length > 0 || files.some(({ word }) => word !== '/dev/null');
  const status = await (opensFiles ? outOfOrder(shell, () => work({ stdin, stdout })) : work({ stdin, stdout }));
  const inner = analysis.effects.slice(start);
  for (const run of programsIn(inner)) {
    giveTo(run, 'input', sources);
    if (hereText !== undefined && !hereTexts.has(run)) hereTexts.set(run, hereText);
  }
  const target = files.find(({ printed }) => printed === stdout);
  if (stdout !== io.stdout) routeOutput(inner, target ? fileDestinations(call, target.word) : [SCREEN]);
  call.emit(...inputs);
  if (target) markUnseen([...stdin.reads, ...analysis.effects.slice(start)]);
  for (const { word, appends, printed } of files) {
    // In `sort f > f`, the shell has emptied the file before the program reads it.
    const isReadEmpty = !appends && analysis.readsSince(start).some(({ path }) => path === realPathForArg(call, word));
    const text = word === '/dev/null' ? '' : isReadEmpty ? undefined : await concatLazyText(printed)();
    await (appends ? emitAppend : emitWrite)(call, word, text);
  }
  const run = analysis.effects[start];
  if (placeholderRun.opaque && run?.kind === 'run') run.opaque = true;
  else if (placeholderRun.opaque) analysis.markOpaque();
  return status;
}
