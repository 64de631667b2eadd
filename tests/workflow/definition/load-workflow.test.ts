import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { InvalidFile } from '../../../src/shared/parsing/yaml-file.ts';
import { loadWorkflow } from '../../../src/workflow/definition/load-workflow.ts';
import { DEPLOY } from '../../support/running-workflow.ts';
import { scratchDir } from '../../support/scratch.ts';

function load(content: string | Buffer) {
  const file = join(scratchDir(), 'flow.yml');
  writeFileSync(file, content);
  return loadWorkflow(file);
}

const step = (lines: string) => `name: x\nsteps:\n  - id: a\n${lines}`;
const requiring = (path: string) => step(`    completion: { require_files: [${path}] }\n`);
const bomb = Array.from({ length: 9 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]`).join('\n');

describe('a file as people save it reads the same', () => {
  test.each<[string, string]>([
    ['CRLF', DEPLOY.replaceAll('\n', '\r\n')],
    ['CR', DEPLOY.replaceAll('\n', '\r')],
    ['a byte-order mark', `\ufeff${DEPLOY}`],
    ['no final newline', DEPLOY.trimEnd()],
    ['trailing blanks and blank lines', DEPLOY.replaceAll('\n', ' \t\n\n')],
    ['a tab after a colon', DEPLOY.replace('name: ', 'name:\t')],
    ['document markers and comments', `# Ours\n---\n${DEPLOY}...\n`],
    ['a key whose lines are commented out', `${DEPLOY}    allow:\n      # write: [docs]\n`],
  ])('%s', (_, text) => {
    expect(load(text)).toEqual(load(DEPLOY));
    expect(load(text).description).toBe('Café');
  });

  test('anchors and merge keys', () => {
    const { steps } = load('name: x\nsteps:\n  - &a { id: a, allow: { write: [docs] } }\n  - { <<: *a, id: b }\n');
    expect(steps[1]).toEqual({ id: 'b', allow: { write: ['docs'] } });
  });
});

describe('a mistake is named, with its line and column', () => {
  test.each<[string, string | Buffer, RegExp]>([
    ['a tab', step('\tname: A\n'), /flow\.yml:4:1: .*tab/],
    ['a no-break space', step('\u00a0\u00a0  name: A\n'), /:4:1: .*no-break space/],
    ['a merge conflict', step('<<<<<<< HEAD\n    name: A\n=======\n>>>>>>> b\n'), /:4:1: .*merge conflict/],
    ['a no-break space after a colon', DEPLOY.replace(': ', ':\u00a0'), /:1:6: .*no-break space/],
    ['a code fence', `\`\`\`yaml\n${DEPLOY}\`\`\`\n`, /:1:1: .*code fence/],
    ['UTF-16', Buffer.from(`\ufeff${DEPLOY}`, 'utf16le'), /:1:1: .*UTF-16/],
    ['Latin-1', Buffer.from(DEPLOY, 'latin1'), /:2:17: .*not UTF-8/],
    ['two documents', `${DEPLOY}---\n${DEPLOY}`, /:16:1: A second YAML document/],
    ['a repeated key', step('    id: b\n'), /:4:5: The key `id` appears twice/],
    ['an unknown key', step('    complection: {}\n'), /:4:5: Unknown key `complection`. Did you mean `completion`\?/],
    ['an unknown empty key', step('    gaet:\n'), /:4:5: Unknown key `gaet`. Did you mean `gate`\?/],
    ['camel case', step('    gate: { requireFiles: [] }\n'), /:4:13: .*Did you mean `require_files`\?/],
    ['a key like no other', step('    xylophone: 1\n'), /The keys here are id, name/],
    ['text for a list', step('    gate: { require_files: a.md }\n'), /:4:28: .*must be a list/],
    ['a number for an id', 'name: x\nsteps:\n  - id: 1\n', /:3:9: `steps\[0\].id` must be text.*quotes/],
    ['an empty allow.write', step('    allow:\n      write:\n'), /`steps\[0\].allow` needs `write`/],
    ['an empty file', '# nothing\n', /needs `name`\.\n.*needs `steps`/],
    ['no steps', 'name: x\nsteps: []\n', /:2:8: `steps` must not be empty/],
    ['a list for a file', '- a\n', /:1:1: The file must be a mapping/],
    ['a duplicate id', step('  - id: a\n'), /:4:9: Duplicate id/],
    ['an unknown step', step('  - id: b\n    gate: { require_step: c }\n'), /:5:27: .*no step's id/],
    ['a later step', step('    gate: { require_step: [b] }\n  - id: b\n'), /:4:28: .*a later step/],
    ['the step itself', step('    gate: { require_step: a }\n'), /this step/],
    ['a path above the project', requiring('a/../../b'), /:4:35: .*leaves the project/],
    ['an absolute path', requiring('/etc/hosts'), /leaves the project/],
    ['a drive', requiring('"C:/x"'), /leaves the project/],
    ['a backslash', requiring("'dist\\a.js'"), /backslash/],
    ['a misspelled placeholder', requiring('"{specs}/a.md"'), /placeholder/],
    ['a bare glob', requiring('*.md'), /as an alias.*quotes/],
    ['a bare exception', requiring('!TODO.md '), /as a tag.*quotes/],
    ['a bare placeholder', step('    gate:\n      require_files:\n        - {spec}/a.md\n'), /:6:\d+: .*quotes/],
    ['an alias bomb', `k0: &k0 x\n${bomb}\n`, /aliases expand/],
    ['a circular alias', 'name: x\nsteps: &s [*s]\n', /:2:12: .*contains it/],
    ['deep nesting', `name: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /nested too deeply/],
    ['over 1 MiB', `# ${'x'.repeat(1024 * 1024)}`, /1 MiB/],
  ])('%s', (_, content, message) => {
    expect(() => load(content)).toThrow(InvalidFile);
    expect(() => load(content)).toThrow(message);
  });

  test('every mistake is listed, in the order of the file', () => {
    expect(() => load('nmae: x\nsteps:\n  - id: a\n    gat: {}\n')).toThrow(/:1:1: .*nmae[\s\S]*:4:5: .*gat/);
  });
});
