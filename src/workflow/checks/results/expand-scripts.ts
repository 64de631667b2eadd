// Finds what a command would run, by following package scripts and Makefile targets.
import { join } from 'node:path';
import { readText } from '../../../shared/files.ts';
import { tryReadJson } from '../../../shared/json.ts';

const RUNS_SCRIPTS = /\b(npm|pnpm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently)\b|--run\b/;
const RUNS_TARGETS = /\bg?make\b|\$[({]MAKE\b/;
const RULE = /^([\w./ -]+):(?!=)(.*(?:\n\t.*)*)/gm;

const wordsOf = (text: string): string[] => text.match(/[\w:.*/-]+/g) ?? [];

function scriptsCalledBy(text: string, dir: string): string[] {
  if (!RUNS_SCRIPTS.test(text)) return [];
  const words = wordsOf(text).map((word) => word.replace(/^npm:/, ''));
  const isCalled = (name: string) =>
    words.some((word) =>
      word.endsWith(':*') ? name.startsWith(word.slice(0, -1)) : [word, `pre${word}`, `post${word}`].includes(name),
    );
  const scripts = Object.entries(tryReadJson(join(dir, 'package.json'))?.scripts ?? {});
  return scripts.flatMap(([name, script]) => (isCalled(name) ? `${script}` : []));
}

function recipesCalledBy(text: string, dir: string): string[] {
  if (!RUNS_TARGETS.test(text)) return [];
  const words = wordsOf(text);
  return [...(readText(join(dir, 'Makefile')) ?? '').matchAll(RULE)].flatMap(([, targets = '', rest]) =>
    // `rest` starts with the prerequisites. The `make` in front gets them expanded as targets too.
    wordsOf(targets).some((target) => words.includes(target)) ? `make ${rest}` : [],
  );
}

/** The command and every script or recipe that it calls in any of the folders, directly or not, as one text. */
export function expandScripts(command: string, folders: readonly string[]): string {
  const texts = new Set([command]);
  for (const text of texts)
    for (const dir of folders)
      for (const called of [...scriptsCalledBy(text, dir), ...recipesCalledBy(text, dir)]) texts.add(called);
  return [...texts].join('\n');
}
