/** Reads a command line as getopt_long would. */
export interface OptionSyntax {
  /** Options that take a value, such as `-m --message`. */
  valued?: string;
  /** Options whose value, if any, is attached, such as sed's `-i`. */
  attached?: string;
  /** Long options that a unique prefix may stand for. The valued ones are among them already. */
  long?: string;
  /** Options end at the first operand, as for a program that runs another. */
  stopAtOperand?: boolean;
}

export class ParsedArgs {
  readonly entries: [name: string, value?: string][] = [];
  readonly operands: string[] = [];
  /** How many operands came before `--`, where there was one. */
  separatorIndex: number | undefined;

  /** `names` is a list with spaces between, as in `has('-f --force')`. */
  has(names: string): boolean {
    return this.#named(names).length > 0;
  }

  values(names: string): string[] {
    return this.#named(names).flatMap(([, value]) => value ?? []);
  }

  value(names: string): string | undefined {
    return this.values(names).at(-1);
  }

  #named(names: string) {
    const wanted = names.split(' ');
    return this.entries.filter(([name]) => wanted.includes(name));
  }
}

export function parseProgramArgs(args: readonly string[], syntax: OptionSyntax = {}): ParsedArgs {
  const [valued = [], attached = [], long = []] = [syntax.valued, syntax.attached, syntax.long].map((list) =>
    list?.split(/\s+/),
  );
  const known = [...valued, ...attached, ...long];
  const options = new ParsedArgs();
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    if (
      options.separatorIndex !== undefined ||
      (syntax.stopAtOperand && options.operands.length) ||
      !/^-./s.test(arg)
    ) {
      options.operands.push(arg);
    } else if (arg === '--') {
      options.separatorIndex = options.operands.length;
    } else if (arg.startsWith('--') || (arg.length > 2 && known.includes(arg))) {
      const [, typed = arg, value] = /^([^=]*)=(.*)$/s.exec(arg) ?? [];
      const [meant, rival] = known.includes(typed) ? [typed] : known.filter((name) => name.startsWith(typed));
      const name = meant && !rival ? meant : typed;
      options.entries.push([name, value ?? (valued.includes(name) ? args[++at] : undefined)]);
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const [name, rest] = [`-${arg[letter]}`, arg.slice(letter + 1)];
        const takesRest = valued.includes(name) || attached.includes(name);
        options.entries.push([name, takesRest ? rest || (valued.includes(name) ? args[++at] : undefined) : undefined]);
        if (takesRest) break;
      }
    }
  }
  return options;
}
