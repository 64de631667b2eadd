// Reads a `go test` command line, and finds the packages and tests that it is about.
import { join } from 'node:path';
import { env } from 'node:process';
import { listDir, readText } from '../../../../shared/files.ts';
import { captureStdout } from './wrapper.ts';

interface Flag {
  name: string;
  value?: string;
  words: string[];
}

const names = (text: string) => new Set(text.split(' '));
const WITH_VALUE = names(
  'C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg coverprofile ' +
    'cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list memprofile ' +
    'memprofilerate mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run ' +
    'shuffle skip tags timeout toolexec trace vet',
);
/** These change which packages a pattern matches. */
const FOR_LISTING = names('tags mod modfile overlay race');

function parse(args: string[]) {
  const flags: Flag[] = [];
  const patterns: string[] = [];
  let at = 0;
  for (let isAfterPatterns = false; at < args.length && !/^(--?args|--)$/.test(args[at] ?? ''); at++) {
    const word = args[at] ?? '';
    const [, name, value] = /^--?(?:test\.)?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (!name) {
      // Only the first run of operands names packages. A later one is the value of a flag of the tests' own.
      if (isAfterPatterns) flags.push({ name: '', words: [word] });
      else patterns.push(word);
      continue;
    }
    isAfterPatterns = patterns.length > 0;
    const next = value === undefined && WITH_VALUE.has(name) ? args.slice(++at, at + 1) : [];
    flags.push({ name, value: value ?? next[0], words: [word, ...next] });
  }
  return { flags, patterns, binaryArgs: args.slice(at) };
}

export class GoCommand {
  /** `-C DIR`, which must come first. */
  readonly chdirArgs: string[];
  readonly isTest: boolean;
  /** All that follows `test`. */
  readonly testArgs: string[];
  readonly parsed: ReturnType<typeof parse>;

  constructor(args: string[]) {
    const at = args.slice(0, 2).indexOf('-C');
    this.chdirArgs = at < 0 ? [] : args.slice(at, at + 2);
    const [subcommand, ...rest] = args.filter((_arg, index) => at < 0 || index < at || index > at + 1);
    this.isTest = subcommand === 'test';
    this.testArgs = rest;
    this.parsed = parse(rest);
  }

  hasFlag(pattern: string): boolean {
    return this.testArgs.some((arg) => new RegExp(`^--?(${pattern})(=(?!false).*)?$`).test(arg));
  }

  /** A flag's value, from the command line or else from GOFLAGS. */
  valueOfFlag(name: string): string | undefined {
    const defaults = parse(env.GOFLAGS?.match(/\S+/g) ?? []).flags;
    return [...defaults, ...this.parsed.flags].filter((flag) => flag.name === name).pop()?.value;
  }

  /** The folder of each package that the patterns match, by import path. */
  listPackages(patterns: string[]): Map<string, string> {
    const flags = this.parsed.flags.flatMap(({ name, words }) => (FOR_LISTING.has(name) ? words : []));
    const list = ['list', '-e', '-find', ...flags, '-f', '{{.ImportPath}}\t{{.Dir}}'];
    const listed = captureStdout('go', [...this.chdirArgs, ...list, ...patterns]);
    return new Map([...listed.matchAll(/^(.+)\t(.*)$/gm)].map(([, name = '', dir = '']) => [name, dir]));
  }
}

/** The functions in a package's test files, as Go's events name no file. */
export const testFunctionsIn = (dir: string): { name: string; file: string }[] =>
  listDir(dir)
    .flatMap(({ name }) => (name.endsWith('_test.go') ? join(dir, name) : []))
    .flatMap((file) =>
      [...(readText(file) ?? '').matchAll(/^func ([\p{L}\p{N}_]+)\(/gmu)].map(([, name = '']) => ({ name, file })),
    );
