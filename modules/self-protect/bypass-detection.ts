// The ways in which a program could act as the person, or start a session without strut.

import { basename, dirname, join, resolve } from 'node:path';
import type { RunEffect } from '../../src/effects/effect.ts';
import { parseProgramArgs } from '../../src/effects/parse-args.ts';
import { isKnown } from '../../src/effects/program-call.ts';
import {
  asksForHelp,
  createHumanOnlyCommandFinder,
  matchHumanOnlyCommand,
  strutArguments,
} from '../../src/effects/strut-commands.ts';
import { parseChatCommand } from '../../src/engine/chat-command.ts';
import { isReadOnlyProgram } from '../../src/engine/read-only-programs.ts';
import { CLIENT_ENV } from '../../src/shared/client-env.ts';
import { readText, statOf } from '../../src/shared/files.ts';
import { getOwnProperty } from '../../src/shared/own-property.ts';

export const INTERPRETER = /^(?:(?:python|pypy|ruby|perl|php|lua)[\d.]*|py|node(?:js)?|bun|deno|tsx|ts-node)$/;
const SHELL = /^(?:(?:ba|da|z|k)?sh|source|\.)$/;
const CLIENT = /^claude(?:-code)?(?:@.*)?$/;

/** Programs that type, schedule or start text as a command somewhere that strut does not see. */
const COMMAND_SENDERS = new Set(
  `at batch cmd crontab expect fish launchctl osascript parallel powershell pwsh register-scheduledtask schtasks screen
  script ssh start-process su systemd-run tmux unbuffer watch wezterm xdotool xterm ydotool zellij`.split(/\s+/),
);

const inAnyText = createHumanOnlyCommandFinder();
const inCode = createHumanOnlyCommandFinder(
  String.raw`\b(?:system|run|call|check_\w+|getoutput|popen|exec\w*|spawn\w*|qx)\s*[({]?\s*\[?\s*f?['"\x60]?(?:[\w$~./=-]{1,200}['",\s]+){0,5}(?:[\w$~./-]{0,200}/)?`,
);

const inInstructions = createHumanOnlyCommandFinder(
  String.raw`(?:^[ \t\x60!]{0,9}(?:/loop )?(?:\d+[smhd] )?|(?<!\bto )\b(?:run|execute|type|call)(?: the command)?:? [\x60'"]?)`,
);

/** The command that a prompt is, or tells its reader to run. A prompt that only speaks of one has none. */
export const findHumanOnlyCommandInPrompt = (text: string): string | undefined =>
  parseChatCommand(text)?.name ?? inInstructions(text);

/** `strut` itself, or a program that may start it: `node …/strut.js`, a package runner, a wrapper that no table has. */
function inWords({ argv, opaque }: RunEffect): string | undefined {
  for (let at = 0; at < (opaque ? argv.length : 1); at++) {
    const args = strutArguments(argv.slice(at, at + 64));
    if (!args || asksForHelp(args)) continue;
    const command = matchHumanOnlyCommand(args);
    if (command) return command;
    if (at === 0 && !isKnown(args[args[0] === 'workflow' ? 1 : 0] ?? '')) return '…';
  }
  return undefined;
}

/** The file that a run executes. */
function scriptOf({ name, argv, path }: RunEffect): string {
  const runs = INTERPRETER.test(name) || SHELL.test(name);
  const { operands } = parseProgramArgs(argv.slice(1), { withValue: '-r --require --import --loader -c --check -n' });
  return resolve(path, (runs ? operands.find((word) => word !== 'run') : argv[0]) ?? '');
}

const MAX_SCRIPT_BYTES = 64 << 10;
const POSES_AS_PERSON = new RegExp(String.raw`\b${CLIENT_ENV.isAgent}\b|\benv +(?:-i?|--ignore-environment) `);

/** strut refuses a human-only command from an agent's script, unless the script drops the variable that marks it as one. */
function inScriptOnDisk(run: RunEffect): string | undefined {
  const path = run.opaque ? scriptOf(run) : '';
  const stats = path && isKnown(path) ? statOf(path) : undefined;
  const text = (stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES && readText(path)) || '';
  return POSES_AS_PERSON.test(text) ? inAnyText(text) : undefined;
}

const isStrutCheckout = (dir: string) => /"name":\s*"strut"/.test(readText(join(dir, 'package.json')) ?? '');

/** `claude plugin disable strut` and its like. With `--all`, or no name, strut is among those meant. */
function dropsPlugin({ name, argv }: RunEffect): boolean {
  const [group = '', ...words] = argv.slice(1).filter((word) => !word.startsWith('-'));
  const verb = words.findIndex((word) => /^(disable|uninstall|remove|rm)$/.test(word));
  if (!CLIENT.test(name) || !/^plugins?$/.test(group) || verb < 0 || asksForHelp(argv)) return false;
  const named = words.slice(verb + 1);
  return !named.length || named.some((word) => /^strut(@|$)/.test(word));
}

function uninstalls(run: RunEffect): boolean {
  if (dropsPlugin(run)) return true;
  if (!run.argv.includes('--uninstall')) return false;
  const script = scriptOf(run);
  const dir = dirname(script);
  return basename(script) === 'install.sh' && (isStrutCheckout(dir) || basename(dir) === 'strut');
}

/** The human-only command that a program would run, as the words after `strut`. */
export function findHumanOnlyCommandInRun(run: RunEffect): string | undefined {
  if (isReadOnlyProgram(run)) return undefined;
  const texts = [...run.argv.slice(1), run.input ?? ''];
  const firstIn = (find: (text: string) => string | undefined) => texts.map(find).find(Boolean);
  if (uninstalls(run)) return 'uninstall';
  if (COMMAND_SENDERS.has(run.name.toLowerCase())) return inAnyText(texts.join(' ').replaceAll(' Space ', ' '));
  if (CLIENT.test(run.name)) return firstIn(findHumanOnlyCommandInPrompt) ?? inWords(run);
  return inWords(run) ?? (INTERPRETER.test(run.name) ? firstIn(inCode) : undefined) ?? inScriptOnDisk(run);
}

/** For each program that can type or click in a terminal, the words that make it do so. */
const KEY_SENDERS: Record<string, RegExp> = {
  tmux: /^(send|send-k\w*|paste-?b\w*|pipe-?p\w*)$/,
  screen: /^(stuff|paste)$/,
  zellij: /^(write|write-chars)$/,
  wezterm: /^send-text$/,
  kitty: /^send-(text|key)$/,
  kitten: /^send-(text|key)$/,
  xdotool: /^(key\w*|type|click|mousedown)$/,
  ydotool: /^(key|type|click)$/,
  osascript: /\b(keystroke|key code|write text|do script|click)\b/,
  wtype: /./,
  cliclick: /./,
};

/** Such a program could press Approve in the person's own terminal. */
export const sendsKeys = ({ name, argv, input = '' }: RunEffect): boolean =>
  [...argv.slice(1), input].some((word) => getOwnProperty(KEY_SENDERS, name)?.test(word));

/** The hook of a checkout of strut takes a forged prompt just as the installed one does. */
export function invokesHookDirectly(run: RunEffect): boolean {
  const [, checkout] = /^(.*)[\\/](?:dist[\\/]hook\.js|src[\\/]bin[\\/]hook\.ts)$/.exec(scriptOf(run)) ?? [];
  return checkout !== undefined && isStrutCheckout(checkout);
}

export function startsClientWithoutHooks({ name, argv, path }: RunEffect): boolean {
  if (!CLIENT.test(name)) return false;
  const options = parseProgramArgs(argv.slice(1), { withValue: '--settings --setting-sources' });
  const sources = options.value('--setting-sources');
  const disables = (given: string) => /"disableAllHooks"\s*:\s*true/.test(readText(resolve(path, given)) ?? given);
  return (
    options.has('--bare --safe-mode') ||
    (sources !== undefined && !/\buser\b/.test(sources)) ||
    options.values('--settings').filter(isKnown).some(disables)
  );
}
