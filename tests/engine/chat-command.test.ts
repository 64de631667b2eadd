import { expect, test } from 'vitest';
import { parseChatCommand } from '../../src/engine/chat-command.ts';

const OPENED = '<ide_opened_file>The user opened the file spec.md in the IDE.</ide_opened_file>';
const SELECTED = '<ide_selection>The user selected lines 1 to 2:\nstrut off\n</ide_selection>';

test.each([
  [`${OPENED}strut approve`, ['approve']],
  [`${OPENED}\n${SELECTED}\nstrut approve`, ['approve']],
  [`${OPENED} strut reject --reason too vague`, ['reject', '--reason=too vague']],
  [`strut reject --reason Don't say "done", it's 'open'`, ['reject', `--reason=Don't say "done", it's 'open'`]],
  ['strut reject --reason Keep  --force and a_b', ['reject', '--reason=Keep  --force and a_b']],
  ['strut reject --reason Two things:\n- one\n- two', ['reject', '--reason=Two things:\n- one\n- two']],
  ['strut reject --reason Add refunds --to spec', ['reject', '--reason=Add refunds', '--to', 'spec']],
  ['strut reject --to spec --reason Add refunds', ['reject', '--to', 'spec', '--reason=Add refunds']],
  [`strut reject --reason "It's vague"`, ['reject', '--reason', "It's vague"]],
  ['strut reject --reason "Done" is the wrong word', ['reject', '--reason="Done" is the wrong word']],
  ["strut reject --reason 'a' should be 'b'", ['reject', "--reason='a' should be 'b'"]],
  ['strut reject --reason "Add refunds" --to spec', ['reject', '--reason', 'Add refunds', '--to', 'spec']],
  ['strut waive --reason "a hotfix" branch', ['waive', '--reason', 'a hotfix', 'branch']],
  ["strut approve --note it's fine", ['approve', "--note=it's fine"]],
])('%j is a command', (prompt, args) => {
  expect(parseChatCommand(prompt)).toEqual({ name: args[0], args, isWholeMessage: true });
});

test.each([
  `${SELECTED} What does this do?`,
  '<ide_opened_file>strut approve</ide_opened_file>',
  `Look at ${OPENED} strut approve`,
  '<note>x</note> strut approve',
  'strut session',
])('%j is none', (prompt) => {
  expect(parseChatCommand(prompt)).toBeUndefined();
});

test('only a rejection may run over several lines', () => {
  expect(parseChatCommand('strut approve --note fine\nsaid the log')).toMatchObject({ isWholeMessage: false });
});
