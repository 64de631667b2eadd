/** A program's options. Each list is separated by spaces. */
export interface OptionSyntax {
  /** Options that take a value, such as `-m --message`. */
  withValue?: string;
  /** Options whose value, if any, is attached, such as sed's `-i`. */
  attached?: string;
  /** Other long options that may be abbreviated to a unique prefix, as those in the two lists above may. */
  long?: string;
  /** Options end at the first operand, as for a program that runs another. */
  stopAtOperand?: boolean;
}

export class ParsedArgs {
  readonly entries: [name: string, value?: string][] = [];
  readonly operands: string[] = [];
  /** How many operands came before `--`, where there was one. */
  separatorIndex: number | undefined;

  /** `names` is separated by spaces, as in `has('-f --force')`. */
  has(names: string): boolean {
    return this.#entriesFor(names).length > 0;
  }

  values(names: string): string[] {
    return this.#entriesFor(names).flatMap(([, value]) => value ?? []);
  }

  value(names: string): string | undefined {
    return this.values(names).at(-1);
  }

  #entriesFor(names: string) {
    const wanted = names.split(' ');
    return this.entries.filter(([name]) => wanted.includes(name));
  }
}

/** Parses arguments as getopt_long does. An option that `syntax` does not list is taken to have no value. */
export function parseProgramArgs(args: readonly string[], syntax: OptionSyntax = {}): ParsedArgs {
  const split = (list?: string) => list?.split(/\s+/) ?? [];
  const [withValue, attached] = [split(syntax.withValue), split(syntax.attached)];
  const known = [...withValue, ...attached, ...split(syntax.long)];
  const options = new ParsedArgs();
  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as string;
    const optionsEnded = options.separatorIndex !== undefined || (syntax.stopAtOperand && options.operands.length);
    if (optionsEnded || !/^-./s.test(arg)) {
      options.operands.push(arg);
    } else if (arg === '--') {
      options.separatorIndex = options.operands.length;
    } else if (arg.startsWith('--') || (arg.length > 2 && known.includes(arg))) {
      const [, typed = arg, value] = /^([^=]*)=(.*)$/s.exec(arg) ?? [];
      const [match, secondMatch] = known.includes(typed) ? [typed] : known.filter((name) => name.startsWith(typed));
      const name = match && !secondMatch ? match : typed;
      options.entries.push([name, value ?? (withValue.includes(name) ? args[++at] : undefined)]);
    } else {
      for (let letter = 1; letter < arg.length; letter++) {
        const [name, rest] = [`-${arg[letter]}`, arg.slice(letter + 1)];
        const needsValue = withValue.includes(name);
        const takesRest = needsValue || attached.includes(name);
        options.entries.push([name, takesRest && rest ? rest : needsValue ? args[++at] : undefined]);
        if (takesRest) break;
      }
    }
  }
  return options;
}
