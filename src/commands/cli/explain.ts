import { describeHazard } from '../../../modules/danger/hazards.ts';
import { builtInGates } from '../../../modules/index.ts';
import type { Effect, HazardEffect } from '../../effects/effect.ts';
import type { ToolAction } from '../../effects/tool-action.ts';
import { type CallExplanation, explainCall } from '../../engine/explain-call.ts';
import { BadInput } from '../../shared/errors.ts';
import type { Problem } from '../../shared/problem.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { plural, splitLines } from '../../shared/text.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import { type Paint, renderProblem, type Style } from './frame/colour.ts';

interface Flags {
  write?: string;
  content?: string;
  powershell?: boolean;
}

/** An effect as `explain` shows it: a hazard is given in the words of the `danger` gate. */
type ShownEffect = Exclude<Effect, HazardEffect> | (Omit<HazardEffect, 'hazard'> & { harm: string; instead: string });
type ShownExplanation = Omit<CallExplanation, 'effects'> & { effects: ShownEffect[] };

const MAX_WORD = 60;
const MAX_EFFECTS = 200;
const VERDICTS = {
  pass: 'passes',
  warn: 'warns',
  ask: 'asks a person',
  deny: 'refuses',
  off: 'off',
  untrusted: 'skipped until `strut trust`',
};
const DECISIONS = {
  pass: 'Passes.',
  warn: 'Passes, with a warning.',
  ask: 'Needs a person to allow it.',
  deny: 'Refused.',
};
const STYLES: Record<string, Style> = { pass: 'good', warn: 'warn', ask: 'warn', deny: 'bad' };

/** One argument of a command, shortened to one line and quoted if it has spaces. */
function formatWord(word: string): string {
  const line = word.replace(/\s*\n\s*/g, ' ↵ ');
  const short = line.length > MAX_WORD ? `${line.slice(0, MAX_WORD)}[+${line.length - MAX_WORD}]` : line;
  if (short.includes("'")) return `"${short}"`;
  return /[\s"]|^$/.test(short) ? `'${short}'` : short;
}

const withNotes = (text: string, ...notes: (string | false | undefined)[]) =>
  notes.some(Boolean) ? `${text}  (${notes.filter(Boolean).join(', ')})`.trimStart() : text;

async function toShown(effect: Effect): Promise<ShownEffect> {
  if (effect.kind !== 'hazard') return effect;
  const { kind, discards, path } = effect;
  const { problem, next } = describeHazard(effect);
  return { kind, harm: await maskSecrets(problem), instead: await maskSecrets(next), discards, path };
}

/** For the effects that have no wording of their own: a flag by its name, and any other field with its values. */
function describeField([name, value]: [string, unknown]): string[] {
  if (name === 'kind' || name === 'path' || !String(value || '')) return [];
  const values = [(value as { branch?: string }).branch ?? value].flat();
  return [value === true ? name : `${name} ${values.map((word) => formatWord(String(word))).join(' ')}`];
}

function describeEffect(effect: ShownEffect): string {
  const where = effect.path !== '.' && `in ${effect.path}`;
  switch (effect.kind) {
    case 'read':
      return withNotes(effect.path, effect.unseen && 'not shown');
    case 'write':
      return withNotes(effect.path, effect.content !== undefined && plural(splitLines(effect.content).length, 'line'));
    case 'delete':
      return withNotes(effect.path, effect.recursive && 'recursive');
    case 'move':
      return `${effect.from} → ${effect.path}`;
    case 'run':
      return withNotes(effect.argv.map(formatWord).join(' '), where, effect.opaque && 'may change other files');
    case 'hazard':
      return withNotes(effect.harm, where);
    default:
      return withNotes(Object.entries(effect).flatMap(describeField).join(', '), where);
  }
}

const withoutControls = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, '\uFFFD');

function table(rows: [label: string, text: string, ...notes: string[]][]): string[] {
  const width = Math.max(...rows.map(([label]) => label.length)) + 2;
  return rows.flatMap(([label, text, ...notes]) => [
    `  ${label.padEnd(width)}${text}`.trimEnd(),
    ...notes.flatMap(splitLines).map((line) => `    ${line}`),
  ]);
}

function render({ effects, gates, decision }: ShownExplanation, paint: Paint): string {
  const hidden = effects.length - MAX_EFFECTS;
  const safe = (text: string) => withoutControls(text.replace(/\r\n?/g, '\n'));
  const describe = ({ problem, next }: Problem) => renderProblem({ problem: safe(problem), next: safe(next) }, paint);
  return [
    effects.length ? 'Effects' : 'No effects',
    ...table(effects.slice(0, MAX_EFFECTS).map((effect) => [effect.kind, describeEffect(effect)])).map(withoutControls),
    ...(hidden > 0 ? [`  and ${hidden} more; --json lists them all`] : []),
    '\nGates',
    ...table(
      gates.map(({ gate, verdict, findings }) => [
        withoutControls(gate),
        paint(STYLES[verdict], VERDICTS[verdict]),
        ...new Set(findings.map(describe)),
      ]),
    ),
    `\n${paint(STYLES[decision], DECISIONS[decision])}`,
  ].join('\n');
}

function actionOf(command: string | undefined, { write, content, powershell }: Flags): ToolAction {
  if (write && command === undefined && !powershell)
    return { type: 'write', path: write, content: content ?? 'changed\n' };
  if (command && write === undefined && content === undefined)
    return { type: 'shell', dialect: powershell ? 'powershell' : 'bash', command };
  throw new BadInput(
    "Give one call to explain: strut explain [--powershell] 'COMMAND', or strut explain --write PATH [--content TEXT].",
  );
}

export const addExplainCommand: AddCommand = (program, { workspace, report, exitWith }) =>
  jsonCommand(program, 'explain', "show what a command or a write would do, and each gate's verdict; runs nothing")
    .argument('[command]', 'a command line, quoted as one argument')
    .option('--powershell', 'read the command as PowerShell')
    .option('--write <path>', 'explain a write to this file')
    .option('--content <text>', 'what --write would write (default: one line of text)')
    .action(async (command: string | undefined, flags: Flags) => {
      const explanation = await explainCall(actionOf(command, flags), await workspace.currentProject(), builtInGates);
      report({ ...explanation, effects: await Promise.all(explanation.effects.map(toShown)) }, render);
      if (['deny', 'ask'].includes(explanation.decision)) exitWith(1);
    });
