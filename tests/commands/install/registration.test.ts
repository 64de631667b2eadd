import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { shellPath } from '../../../src/commands/install/layout.ts';
import { PERMISSION_RULES } from '../../../src/commands/install/permission-rules.ts';
import { ClaudeSettings } from '../../../src/hook/claude-code/settings.ts';

const PATHS = { script: "/home/Zoë O'Neil/.claude/strut/hook", settings: "/home/Zoë O'Neil/.claude/settings.json" };
const THEIRS = { type: 'command', command: '~/projects/strut/hook --lint' };
const USED = { model: 'opus', hooks: { Stop: [{ hooks: [THEIRS] }], Notification: [{ hooks: [THEIRS] }] }, z: 'é' };
const pretty = (indent: string | number) => `${JSON.stringify(USED, null, indent)}\n`;

const read = (text: string | null) => new ClaudeSettings('settings.json', text);
const parse = ({ text }: ClaudeSettings) => JSON.parse((text as string).replace(/^\uFEFF/, ''));

describe('an uninstall restores every byte', () => {
  test.each<[string, string | null]>([
    ['no file', null],
    ['an empty file', ''],
    ['a blank file', '\uFEFF\r\n'],
    ['an empty object', '{}'],
    ['an open empty object', '{\n\n}\n'],
    ['no hooks key', '{\n  "model": "opus"\n}\n'],
    ['empty hooks', '{ "hooks": { }, "model": "opus" }'],
    ['an empty event', '{"hooks": {"Stop": [\n]}}'],
    ['a repeated key', '{"hooks": {"Stop": []}, "hooks": {}}'],
    ['groups of odd shapes', '{"hooks": {"Stop": [null, {}, {"hooks": []}, {"hooks": [7]}], "Other": 1}}'],
    ['empty permissions', '{"permissions": { }}'],
    ['no rules', '{"permissions": {"allow": [ ]}}'],
    ['only rules that deny', '{"permissions": {"deny": ["Read(.env)"]}}'],
    ['a rule that strut adds too', '{"permissions": {"allow": ["Bash(strut status *)", "Bash(ls *)"]}}'],
    ['permissions of the wrong type', '{"permissions": {"allow": "all"}}'],
    ['one line', JSON.stringify(USED)],
    ['tabs', pretty('\t')],
    ['CRLF and a BOM', `\uFEFF${pretty(4).replaceAll('\n', '\r\n')}`],
  ])('%s', (_, text) => {
    const { settings, before } = read(text).withStrut(PATHS, PERMISSION_RULES);
    expect(parse(settings).hooks.PreToolUse).toHaveLength(1);
    expect(settings.misconfiguredEvents(PATHS)).toEqual([]);
    expect(settings.withoutStrut(before).text).toBe(text);
  });

  test('any values, spaced in any way', () => {
    const groups = fc.array(fc.constant({ hooks: [THEIRS] }), { maxLength: 2 });
    const hooks = fc.dictionary(fc.constantFrom('Stop', 'PreToolUse', 'Notification'), groups);
    const value = fc.record({ env: fc.jsonValue({ maxDepth: 2 }), hooks, z: fc.string() }, { requiredKeys: [] });
    const gaps = fc.infiniteStream(fc.constantFrom('', ' ', '\n', '\r\n\t', '\n\n    '));
    const restores = fc.property(value, gaps, (original, gap) => {
      const text = JSON.stringify(original, null, 1).replace(/\n */g, () => gap.next().value);
      const { settings, before } = read(text).withStrut(PATHS, PERMISSION_RULES);
      expect(settings.withoutStrut(before).text).toBe(text);
    });
    fc.assert(restores, { seed: 1, numRuns: 60 });
  });
});

test("entries follow the file's indentation and line ending", () => {
  const { settings } = read(pretty('\t').replaceAll('\n', '\r\n')).withStrut(PATHS, PERMISSION_RULES);
  expect(settings.text).toBe(`${JSON.stringify(parse(settings), null, '\t')}\n`.replaceAll('\n', '\r\n'));
});

test('only a tool call is held up by a hook that fails', () => {
  const { hooks } = parse(read(null).withStrut(PATHS, PERMISSION_RULES).settings);
  expect(Object.keys(hooks).filter((event) => hooks[event][0].hooks[0].onFailure)).toEqual(['PreToolUse']);
  expect(hooks.PostToolUse[0].matcher).toBe('Bash|PowerShell');
});

test('what the person added since the install stays, even inside one of our groups', () => {
  const { settings, before } = read(null).withStrut(PATHS, PERMISSION_RULES);
  const edited = { ...parse(settings), model: 'opus' };
  edited.hooks.Stop.push({ hooks: [THEIRS] });
  edited.hooks.PreToolUse[0].hooks.push(THEIRS);
  expect(parse(read(JSON.stringify(edited)).withoutStrut(before))).toEqual({
    model: 'opus',
    hooks: { PreToolUse: [{ matcher: '*', hooks: [THEIRS] }], Stop: [{ hooks: [THEIRS] }] },
  });
});

test('entries that were altered, repeated or left by another version are noticed, and reordered keys are not', () => {
  const { hooks } = parse(read(null).withStrut(PATHS, PERMISSION_RULES).settings);
  const [ours] = hooks.SessionEnd[0].hooks;
  hooks.SessionEnd[0].hooks = [Object.fromEntries(Object.entries(ours).reverse())];
  hooks.PreToolUse[0].matcher = 'Read';
  hooks.Stop.push(hooks.Stop[0]);
  hooks.Retired = [{ hooks: [ours] }];
  expect(read(JSON.stringify({ hooks })).misconfiguredEvents(PATHS)).toEqual(['PreToolUse', 'Stop', 'Retired']);
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', 'settings.json:3:3: not valid JSON (comma expected)'],
  ['\uFEFF{\r\n  "a": 1,\r\n}', 'settings.json:2:9: not valid JSON (trailing comma)'],
  ['{\n  // mine\n}', 'settings.json:2:3: not valid JSON (invalid comment token)'],
  ['{"a": 1', 'settings.json:1:8: not valid JSON (close brace expected)'],
  ['[]', 'settings.json:1:1: the top level must be an object'],
  ['{\n"hooks": []}', 'settings.json:2:10: hooks must be an object'],
  ['{"hooks": {\n\n"Stop": {}}}', 'settings.json:3:9: hooks.Stop must be an array'],
])('%j is rejected with its place', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

describe('Windows paths', () => {
  test.each([
    ['C:\\Users\\Ann Lee\\.claude', 'C:/Users/Ann Lee/.claude'],
    ['\\\\server\\share\\ann', '//server/share/ann'],
    ['\\\\?\\D:\\long', 'D:/long'],
    ['\\\\?\\UNC\\server\\share', '//server/share'],
  ])('%s is spelled for Git Bash', (path, spelled) => {
    expect(shellPath(path, 'win32')).toBe(spelled);
  });

  test('a backslash elsewhere is part of a name', () => {
    expect(shellPath('/home/a\\b', 'darwin')).toBe('/home/a\\b');
  });

  test('a command quotes the path whole', () => {
    const script = shellPath('C:\\Users\\Ann Lee\\.claude\\strut\\hook', 'win32');
    const { hooks } = parse(read(null).withStrut({ ...PATHS, script }).settings);
    expect(hooks.PreToolUse[0].hooks[0].command).toContain("exec 'C:/Users/Ann Lee/.claude/strut/hook' PreToolUse");
  });
});
