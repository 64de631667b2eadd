// The test configuration in a JavaScript or JSON file, as tokens, so that comments and layout do not count.

const TOKEN = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[\s\S]|[^`\\])*`|\\.|[\w$]+|\S/g;
const DECLARATIONS = ['const', 'let', 'var', 'function'];
const STATEMENTS = [';', 'export', 'import', ...DECLARATIONS];

const opens = (token = '') => /^[([{]$/.test(token);
const closes = (token = '') => /^[)\]}]$/.test(token);

function tokensOf(text: string): string[] {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token));
  return tokens
    .filter((token, at) => token !== ',' || !closes(tokens[at + 1]))
    .map((token) => token.replace(/^'(.*)'$/, '"$1"'));
}

const joined = (tokens: string[]): string => tokens.filter((token) => token !== ';').join(' ');

/** The tokens from `start` up to the first of `ends` outside brackets, or to the bracket that closes around them. */
function tokensUntil(tokens: string[], start: number, ends: string[]): string[] {
  let depth = 0;
  const rest = tokens.slice(start);
  const end = rest.findIndex((token) => {
    depth += Number(opens(token)) - Number(closes(token));
    return depth < 0 || (depth === 0 && ends.includes(token));
  });
  return end < 0 ? rest : rest.slice(0, end);
}

export const wholeScript = (text: string): string => joined(tokensOf(text));

/** The `test` property of a Vite configuration, with the declarations in the file that it uses. */
export function viteTestOptions(text: string): string {
  const tokens = tokensOf(text);
  const parts = tokens.flatMap((token, at) => {
    const [before, after] = [tokens[at - 1] ?? '', tokens[at + 1] ?? ''];
    if (token !== 'test' && token !== '"test"') return [];
    // A bundler's rule, such as `test: /\.svg$/`, has the same key.
    const isProperty = /^[{,]$/.test(before) && /^[:,}]$/.test(after) && tokens[at + 2] !== '/';
    const isAssigned = before === '.' && after !== '(';
    return isProperty || isAssigned ? [tokensUntil(tokens, at, [',', ...STATEMENTS])] : [];
  });
  const followed = new Set<string>();
  for (const part of parts) {
    for (const [index, name] of part.entries()) {
      const isKey = part[index + 1] === ':' && /^[{,]?$/.test(part[index - 1] ?? '');
      if (isKey || followed.has(name)) continue;
      followed.add(name);
      const at = tokens.findIndex((token, place) => token === name && DECLARATIONS.includes(tokens[place - 1] ?? ''));
      if (at >= 0 && !opens(name)) parts.push(tokensUntil(tokens, at, STATEMENTS));
    }
  }
  return parts.map(joined).join('\n');
}
