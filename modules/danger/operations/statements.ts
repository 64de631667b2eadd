// The statements that a client is given, without their strings and comments, which are only data.

import type { Command } from './command.ts';
import type { Language } from './operation.ts';

const SCRIPT_FILE = /\.(p?sql|ddl|cql|cypher|[cm]?js|rb|ya?ml)$/i;
const INPUT_OPTION = /^(-[a-zA-Z]*f|--file(name)?|--queries-file|-init)$/;
const OUTPUT_OPTION = /^(-o|-L|--output|--log-file|--tee)$/;
const INCLUDE = /(?:^|;)[ \t]*(?:\\ir?|\\include|\\\.|\.read|source)\s+['"]?([^\s;'"]+)/gim;
/** The option before an attached value, as in `--execute=…` and `-e"…"`. */
const ATTACHED_OPTION = /^--[\w-]+=|^-[ceqQ](?=\w+\s)/;

const STRING = "'(?:[^']|'')*'";
const ESCAPED_STRING = String.raw`'(?:[^'\\]|\\.|'')*'`;
const NAMES_AND_COMMENTS = String.raw`"[^"]*"|\x60[^\x60]*\x60|--[^\r\n]*|/\*.*?(?:\*/|$)`;
const SQL_DATA = new RegExp(
  String.raw`\bE${ESCAPED_STRING}|${STRING}|${NAMES_AND_COMMENTS}|(\$\w*\$)(.*?)(?:\1|$)`,
  'gs',
);
const MYSQL_DATA = new RegExp(String.raw`${ESCAPED_STRING}|${NAMES_AND_COMMENTS}|#[^\n]*`, 'gs');
const CODE_DATA = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\/\/[^\n]*|#[^\n]*|\/\*.*?\*\//gs;
/** The quoted text after these is run. */
const RUNS_TEXT = /\b(do|execute( immediate| format ?\()?)\s*$/i;
/** A semicolon, a line that the client itself handles, or a word after which a block's next statement starts. */
const SEPARATOR = /;|^[ \t]*(?:[\\.][a-z].*|go[ \t]*)$/m;
const PREFIX =
  /^(?:begin (?!tran)|explain \(?analy[sz]e\b[^a-z]*|(?:if|for|foreach|declare) .*?\b(?:then|loop|begin) )+/;
const ALWAYS_TRUE = /\bwhere (?:1 ?= ?1|true|1)$/;
/** A longer statement is a bulk insert, and is skipped: some patterns take more than linear time. */
const MAX_STATEMENT = 20_000;

function withoutSqlData(text: string, data: RegExp): string {
  return text.replace(data, (part: string, ...groups: unknown[]) => {
    if (/^(--|\/\*|#)/.test(part)) return ' ';
    if (/^["`]/.test(part)) return part.replace(/\W/g, '_');
    const at = groups.find((group) => typeof group === 'number') ?? 0;
    if (!RUNS_TEXT.test(text.slice(Math.max(0, at - 30), at))) return "''";
    return `;${withoutSqlData(part.replace(/^(\$\w*\$|')|(\$\w*\$|')$/g, ''), data)};`;
  });
}

/** Leaves out what loses nothing: a transaction that is rolled back, and changes to what the script itself made. */
function lasting(statements: string[]): string[] {
  const kept: string[] = [];
  const [created, extended] = [new Set<string>(), new Set<string>()];
  let begunAt: number | undefined;
  for (const statement of statements) {
    const nameIn = (pattern: RegExp) => pattern.exec(statement)?.[1] ?? '';
    if (/^(begin|start)( tran\w*| work)?$/.test(statement)) begunAt = kept.length;
    if (/^rollback( tran\w*| work)?$/.test(statement)) kept.length = begunAt ?? kept.length;
    if (/^(commit|rollback$|end$)/.test(statement)) begunAt = undefined;
    created.add(nameIn(/^create (?:temp\w* )?(?:table|database|schema) (?!if )([\w.]+)/));
    extended.add(nameIn(/^alter table ([\w.]+) add /));
    const removed = nameIn(/^(?:drop \w+(?: if exists)?|truncate(?: table)?|delete from) ([\w.]+)$/);
    const updated = nameIn(/^update ([\w.]+) /);
    if (!(removed && created.has(removed)) && !(updated && (created.has(updated) || extended.has(updated))))
      kept.push(statement);
  }
  return kept;
}

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

function sqlStatements(texts: string[], client: string): string[] {
  const data = /^(my|maria|clickhouse|bq)/.test(client) ? MYSQL_DATA : SQL_DATA;
  const statements = texts.flatMap((text) => withoutSqlData(text, data).toLowerCase().split(SEPARATOR)).map(oneLine);
  const short = statements.filter((statement) => statement && statement.length <= MAX_STATEMENT);
  return lasting(short.map((statement) => statement.replace(PREFIX, '').replace(ALWAYS_TRUE, '').trim()));
}

/** `read` gives the text of a file that the command names, if that is known. */
export async function statementsOf(
  { name, args, input }: Command,
  language: Language,
  read: (word: string) => string | undefined,
): Promise<string[]> {
  const texts = args.map((arg, at) => {
    const value = arg.replace(ATTACHED_OPTION, '');
    const option = value === arg ? (args[at - 1] ?? '') : arg.slice(0, -value.length - 1);
    const isFile = INPUT_OPTION.test(option) || (SCRIPT_FILE.test(value) && !OUTPUT_OPTION.test(option));
    return (isFile ? read(value) : undefined) ?? value;
  });
  texts.push(await input());
  if (language === 'manifest') return texts.flatMap((text) => text.match(/^kind: *\w+/gm) ?? []).map(oneLine);
  if (language === 'mongo' || language === 'orm') return texts.map((text) => oneLine(text.replace(CODE_DATA, "''")));
  const included = (text: string) => [...text.matchAll(INCLUDE)].map(([, word = '']) => read(word) ?? '');
  return sqlStatements(
    texts.flatMap((text) => [text, ...included(text)]),
    name,
  );
}
