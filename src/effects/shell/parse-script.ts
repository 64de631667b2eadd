import { type ParsedScript, parse } from 'unbash';

/** The parser stops at a `>!` after a compound command, so each pass may find more. */
const MAX_PASSES = 20;

/** Parses a script as bash does, but reads `>!` and `>>!` as zsh does: as `>` and `>>`, not as a file named `!`. */
export function parseScript(text: string, passes = MAX_PASSES): ParsedScript {
  const script = parse(text);
  if (!text.includes('>!') || !passes) return script;
  const characters = text.split('');
  // Serialising visits every node, also those that the parser builds only on demand.
  JSON.stringify(script, (_, node) => {
    const at = node?.type === 'Redirect' ? node.target?.pos : undefined;
    if (at && text.startsWith('>!', at - 1)) characters[at] = ' ';
    return node;
  });
  const plain = characters.join('');
  return plain === text ? script : parseScript(plain, passes - 1);
}
