// Draws the row and the pane. Only the person can press what is drawn here.
import type { DecisionView, PaneBlock, Press, RunView } from '../../../../src/commands/session/protocol.ts';
import type { Client, Elements } from './client.d.ts';
import { askEngine } from './engine.ts';
import { layOutRow } from './row.ts';
import { follow, openPane, PANE, type Session, stop } from './session.ts';

const STYLES = {
  strong: { bold: true },
  dim: { dimColor: true },
  current: { bold: true, color: 'suggestion' },
  waiting: { bold: true, color: 'warning' },
};
const CHOSEN_BY_STRUT = '-';

/** The row's one button. A digit presses it from an empty prompt, so only the one that opens the pane has a hotkey. */
function rowButton($: Client, session: Session, { decision, isDrivable, isBeingDriven }: RunView, columns: number) {
  if (session.driver) return { label: 'Stop', onPress: () => stop(session) };
  if (decision)
    return {
      label: decision.kind === 'approval' || decision.kind === 'pause' ? 'Review' : 'Answer',
      hotkey: '1',
      plain: true as const,
      onPress: () => openPane($, { columns }),
    };
  if (!isDrivable || isBeingDriven) return undefined;
  return { label: 'Resume', onPress: () => follow($, session, askEngine($, 'slashCommand', [''])) };
}

export function drawRow(
  $: Client,
  { Box, Text, Button }: Elements,
  session: Session,
  run: RunView,
  { row: columns, window }: { row: number; window: number },
) {
  const button = rowButton($, session, run, window);
  const segments = layOutRow(run, columns - (button ? button.label.length + 6 : 0), Date.now());
  return (
    <Box gap={2}>
      <Text wrap="truncate-end">
        {segments.map(({ text, style }) => (
          <Text {...(style && STYLES[style])}>{text}</Text>
        ))}
      </Text>
      {button && <Button key="act" {...button} />}
    </Box>
  );
}

function drawBlock({ Box, Text, Markdown, Code }: Elements, block: PaneBlock) {
  if (block.kind !== 'diff')
    return block.kind === 'markdown' ? <Markdown text={block.text} /> : <Text>{block.text}</Text>;
  return (
    <Box flexDirection="column">
      <Text bold>{block.path}</Text>
      <Code source={block.text} path={block.path} format="diff" />
    </Box>
  );
}

export function drawPane($: Client, elements: Elements, session: Session, decision: DecisionView) {
  const { Box, Text, Button, Input, Select } = elements;
  const { kind, title, blocks, seen, targets, canGoFull } = decision;
  async function press(choice: Press): Promise<void> {
    await $.ui.close({ id: PANE });
    $.ui.log((await follow($, session, askEngine($, 'press', [choice]))) ?? '');
  }
  function setRejection(to?: string): void {
    session.rejection = { to: to === CHOSEN_BY_STRUT ? undefined : to };
    $.ui.invalidate('ui.render');
  }
  const needsAnswer = kind === 'question' || kind === 'halt';
  const takesWords = needsAnswer || session.rejection !== undefined;
  const options = [
    { value: CHOSEN_BY_STRUT, label: 'the step that can act on it' },
    ...targets.map((id) => ({ value: id, label: id })),
  ];
  // No button has a hotkey or the focus: a person who thinks that they are typing in the prompt must approve nothing.
  return (
    <Box flexDirection="column">
      <Text bold>{title}</Text>
      <Box flexDirection="column" overflowY="scroll" gap={1}>
        {blocks.map((block) => drawBlock(elements, block))}
      </Box>
      {takesWords && (
        <Input
          key="words"
          label={needsAnswer ? 'Your answer' : 'What must change'}
          autoFocus
          onSubmit={(reason) => reason.trim() && press({ seen, reason, to: session.rejection?.to })}
        />
      )}
      {takesWords && kind !== 'question' && targets.length > 1 && (
        <Select
          key="to"
          label="Send it to"
          value={session.rejection?.to ?? CHOSEN_BY_STRUT}
          options={options}
          onSelect={setRejection}
        />
      )}
      <Box columnGap={1} flexWrap="wrap">
        {kind !== 'question' && (
          <Button
            key="approve"
            label={kind === 'approval' ? 'Approve' : 'Go on'}
            variant="primary"
            onPress={() => press({ seen, approve: true })}
          />
        )}
        {!takesWords && (
          <Button
            key="reject"
            label="Reject"
            onPress={async () => {
              setRejection();
              await $.ui.focus({ requestId: PANE, key: 'words' });
            }}
          />
        )}
        {canGoFull && (
          <Button key="full" label="Take the full path" onPress={() => press({ seen, approve: true, full: true })} />
        )}
        <Text dimColor>Tab, Enter · Esc closes</Text>
      </Box>
    </Box>
  );
}
