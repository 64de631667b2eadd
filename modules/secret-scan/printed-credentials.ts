// Refuses to print a credential that a tool, a variable, or a key file on another machine holds.

import { basename, join } from 'node:path';
import {
  type Destination,
  destinationsOf,
  MAX_GLIMPSE,
  programsIn,
  type Source,
  variablesGivenTo,
} from '../../src/effects/data-flow.ts';
import type { Effect, RunEffect } from '../../src/effects/effect.ts';
import { refuse } from '../../src/engine/gate.ts';
import { isCredentialName } from '../../src/shared/secrets/credential-names.ts';
import { keyFileKind } from '../../src/shared/secrets/key-files.ts';
import { sample } from '../../src/shared/text.ts';
import { credentialPrintedBy } from './credential-commands.ts';
import { remoteCommandOf } from './remote-commands.ts';
import { isAllowlistedFile, mayHoldSecrets, type SecretScanContext } from './shared.ts';

const PRINTS_ARGUMENTS = /^(?:echo|printf|print|write-(?:host|output))$/i;
/** Programs that print their input, or a part or an encoding of it. */
const PRINTS_INPUT = new RegExp(
  '^(?:cat|diff|bat|less|more|head|tail|tac|nl|tee|sort|uniq|cut|tr|rev|fold|fmt|column|paste|strings|e?grep|rg|g?sed|[gmn]?awk|' +
    'jq|yq|base64|base32|xxd|od|hexdump|select-(?:object|string)|out-(?:string|host)|format-\\w+|convertfrom-json)$',
  'i',
);
/** What filters are tried on, where the real text cannot be read. */
const STAND_IN = 'q7Zw'.repeat(10);
/** A folder that does not exist, so that a remote command's relative paths name no local file. */
const ELSEWHERE = '/nonexistent/remote';
const MAX_REMOTE_COMMANDS = 20;

/** Follows text from its source, to see whether it ends on the screen or in a file that git would take. */
class Tracer {
  readonly #seen = new Set<Source>();

  constructor(
    readonly scan: SecretScanContext,
    readonly effects: readonly Effect[],
    /** For a remote command: whether what it prints is exposed here. */
    readonly isOutputExposed?: (text: string) => Promise<boolean>,
  ) {}

  /** `fillsTemplate` is for `${NAME:-placeholder}`, which is written to a file for the sake of its placeholder. */
  async exposes(source: Source, text = STAND_IN, fillsTemplate = false): Promise<boolean> {
    if (this.#seen.has(source)) return false;
    this.#seen.add(source);
    for (const to of destinationsOf(source)) if (await this.reaches(to, text, fillsTemplate)) return true;
    return false;
  }

  async reaches(to: Destination, text: string, fillsTemplate = false): Promise<boolean> {
    if (to.kind === 'screen') return (await this.isOutputExposed?.(text)) ?? true;
    if (to.kind === 'file') return !this.isOutputExposed && !fillsTemplate && this.#isFileExposed(to.path, text);
    const { run } = to;
    // Under xargs, `echo` prints its input.
    const printsArguments = PRINTS_ARGUMENTS.test(run.name) && run.argv[1] !== '-v';
    const printsInput = PRINTS_INPUT.test(run.name) || run.argv.includes('json.tool');
    const printsIt = printsArguments || (printsInput && (to.kind === 'input' || run.name === 'cat'));
    if (!printsIt || showsGlimpse(run)) return false;
    const { filterLines } = await import('./text-filters.ts');
    const left = filterLines(run, text.split('\n'))?.join('\n') ?? text;
    return left.includes(STAND_IN.slice(0, MAX_GLIMPSE + 1)) && this.exposes(run, left, fillsTemplate);
  }

  async #isFileExposed(path: string, text: string): Promise<boolean> {
    const { project } = this.scan;
    if (project.workspace.worktreeAt(path) && !(await mayHoldSecrets(project, path))) return true;
    let reader: RunEffect | undefined;
    let isWritten = false;
    for (const effect of this.effects) {
      if (effect.kind === 'run') reader = effect;
      if (effect.path !== path) continue;
      isWritten ||= effect.kind === 'write';
      if (effect.kind === 'read' && isWritten && reader && (await this.reaches({ kind: 'input', run: reader }, text)))
        return true;
    }
    return false;
  }
}

/** As `head -c 4`, `cut -c1-8` and `awk '{print length}'` do. */
function showsGlimpse({ argv }: RunEffect): boolean {
  const [, printed] = /^awk \{ ?print ([^;{}]*)\}$/.exec(argv.join(' ')) ?? [];
  const rest = printed?.replace(/"[^"]*"|length(?:\(\$\d\))?|substr\(\$\d, ?[01], ?(\d+)\)/g, (all, size = 0) =>
    +size <= MAX_GLIMPSE ? '' : all,
  );
  if (rest !== undefined) return /^[\s,]*$/.test(rest);
  const [, count] = /^(?:(?:head|tail) (?:-c ?|--bytes=)|cut -[cb] ?1?-)(\d+)(?: |$)/.exec(argv.join(' ')) ?? [];
  return Number(count) <= MAX_GLIMPSE;
}

/** Names each credential that these effects expose. */
async function exposedBy(
  scan: SecretScanContext,
  effects: readonly Effect[],
  isOutputExposed?: Tracer['isOutputExposed'],
) {
  const exposes: Tracer['exposes'] = (...args) => new Tracer(scan, effects, isOutputExposed).exposes(...args);
  const found: string[] = [];
  const remotes = new Set<string>();
  for (const run of effects.filter((effect) => effect.kind === 'run')) {
    const credential = credentialPrintedBy(run);
    if (credential && (await exposes(run))) found.push(credential);
    for (const use of variablesGivenTo(run))
      if (isCredentialName(use.name) && (await exposes(use, STAND_IN, use.hasDefault)))
        found.push(`the value of $${use.name}`);
    const command = remotes.size < MAX_REMOTE_COMMANDS && (await remoteCommandOf(run));
    if (!command) continue;
    remotes.add(command);
    found.push(...(await exposedRemotely(scan, command, (text) => exposes(run, text))));
  }
  return found;
}

/** A remote command is simulated apart from the call, so that no other gate takes its effects for local ones. */
async function exposedRemotely(
  scan: SecretScanContext,
  command: string,
  isOutputExposed: (text: string) => Promise<boolean>,
) {
  const { shellEffects } = await import('../../src/effects/shell-effects.ts');
  const environment = { cwd: ELSEWHERE, env: { HOME: join(ELSEWHERE, 'home') }, worktreeAt: () => undefined };
  const effects = await shellEffects({ dialect: 'bash', command, isRemote: true }, environment);
  const found = await exposedBy(scan, effects, isOutputExposed);
  for (const [at, read] of effects.entries()) {
    if (read.kind !== 'read' || read.unseen || read.searched || isAllowlistedFile(scan, basename(read.path))) continue;
    const kind = await keyFileKind(read.path, () => undefined);
    const [run] = programsIn(effects.slice(0, at)).slice(-1);
    const tracer = new Tracer(scan, effects, isOutputExposed);
    if (kind && run && (await tracer.reaches({ kind: 'input', run }, `NAME=${STAND_IN}`)))
      found.push(`the remote ${basename(read.path)} (${kind})`);
  }
  return found;
}

export async function checkPrintedCredentials(scan: SecretScanContext) {
  // The line is checked once, by the policy of the project where it starts.
  if (scan.allEffects.find(({ kind }) => kind === 'run') !== scan.effects.find(({ kind }) => kind === 'run')) return;
  const found = [...new Set(await exposedBy(scan, scan.allEffects))];
  if (!found.length) return;
  const next = found.every((what) => what.startsWith('the remote'))
    ? 'list only its names, with `| cut -d= -f1`, or ask the person.'
    : 'hand it straight to the program that needs it, as in `TOKEN=$(COMMAND) PROGRAM` or `COMMAND | PROGRAM`, or write it ' +
      'to a git-ignored file. To see whether there is one, add `| wc -c`.';
  return refuse(`This would put ${sample(found)} in the conversation, or in a file that git would take.`, next);
}
