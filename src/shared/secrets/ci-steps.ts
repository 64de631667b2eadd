// Extracts the commands and actions that a CI file runs, ignoring text that only mentions one.

import { parseAllDocuments } from 'yaml';
import { ignoreError } from '../errors.ts';

export interface CiStep {
  /** A shell command, or the name of an action, template, orb, image or included file. */
  kind: 'command' | 'use';
  text: string;
}

const COMMAND_KEYS =
  /^(?:run|(?:before_|after[-_]|inline)?scripts?|commands?|cmd|bash|sh|pwsh|powershell|entry(?:point)?)$/i;
const USE_KEYS = /^(?:uses|pipe|template|component|task|orbs|include|local|remote|plugins|repo)$/;

const isDisabled = ({ if: condition, when, condition: azure }: Record<string, unknown>) =>
  when === 'never' || [condition, azure].some((value) => /^(?:\$\{\{\s*)?false(?:\s*\}\})?$/.test(String(value)));

/** A workflow that is only started by hand does not check pushes. */
const isManual = ({ on }: Record<string, unknown>) =>
  String(on && typeof on === 'object' && !Array.isArray(on) ? Object.keys(on) : on) === 'workflow_dispatch';

const commandsIn = (script: string): CiStep[] =>
  script
    .replace(/(?:^|[ \t])#.*/gm, '')
    .replace(/\\\r?\n/g, ' ')
    .replace(/\b(?:echo|printf)\s+(?:"[^"]*"|'[^']*')/g, 'echo')
    .split(/[\r\n;&|]+/)
    .map((text) => ({ kind: 'command', text }));

function stepsUnder(key: string, value: unknown): CiStep[] {
  if (typeof value === 'string') {
    if (COMMAND_KEYS.test(key)) return commandsIn(value);
    return USE_KEYS.test(key) ? [{ kind: 'use', text: value }] : [];
  }
  if (Array.isArray(value)) return value.flatMap((item) => stepsUnder(key, item));
  if (!value || typeof value !== 'object') return [];
  const fields = value as Record<string, unknown>;
  if (isDisabled(fields) || isManual(fields)) return [];
  // In Drone, Woodpecker and Cloud Build, an image with no commands runs its own entry point.
  const image = key === 'steps' && !fields.commands && (fields.image ?? (fields.args && fields.name));
  return [
    ...stepsUnder('uses', image),
    ...Object.entries(fields).flatMap(([name, item]) => stepsUnder(key === 'orbs' ? key : name, item)),
  ];
}

function yamlSteps(text: string): CiStep[] {
  const documents = parseAllDocuments(text, { merge: true, uniqueKeys: false, logLevel: 'silent' });
  return [...documents].flatMap((document) => (document.errors.length ? [] : stepsUnder('', document.toJS())));
}

function groovySteps(text: string): CiStep[] {
  const code = text.replace(/^\s*\/\*[\s\S]*?\*\/|(?:^|\s)\/\/.*/gm, '');
  const scripts = code.matchAll(/\b(?:sh|bat|pwsh|powershell)\b(?:[^\n]*?script:)?[\s(]*('''|"""|'|")([\s\S]*?)\1/g);
  return [...scripts].flatMap(([, , script = '']) => commandsIn(script));
}

export function parseCiSteps(path: string, text: string): CiStep[] {
  // YAML that throws here, such as an alias without an anchor, is rejected by the CI service too.
  if (/\.ya?ml$/i.test(path)) return ignoreError(() => yamlSteps(text)) ?? [];
  return /jenkinsfile/i.test(path) ? groovySteps(text) : commandsIn(text);
}
