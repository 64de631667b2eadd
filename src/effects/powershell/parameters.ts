import { joinItems, type PipelineItem } from './session.ts';

/** One argument: a parameter's name, a value, or both as in `-Path:x`. */
export interface CmdletArgument {
  name?: string;
  value?: PipelineItem[];
}

/** A cmdlet's parameters, as space-separated lists. `A|B` makes B an alias of A. */
export interface CmdletSignature {
  /** In positional order. */
  positional?: string;
  withValue?: string;
  switches?: string;
}

const COMMON = {
  withValue: `ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction|proga ErrorVariable|ev
    WarningVariable|wv InformationVariable|iv OutVariable|ov OutBuffer|ob PipelineVariable|pv`,
  switches: 'Verbose|vb Debug|db WhatIf|wi Confirm|cf',
};

const parametersIn = (list: string | undefined, isSwitch = false) =>
  (list?.match(/\S+/g) ?? []).map((entry) => ({
    name: entry.split('|')[0] ?? '',
    spellings: entry.toLowerCase().split('|'),
    isSwitch,
  }));

/** Binds arguments to a cmdlet's parameters as PowerShell does: by name, by a unique prefix, or by position. */
export class BoundParameters {
  readonly #values = new Map<string, PipelineItem[]>();
  /** Values that no parameter took. */
  readonly unbound: PipelineItem[] = [];
  /** A name matched no parameter, or several. */
  hasUnknownParameter = false;

  constructor(args: CmdletArgument[], { positional, withValue, switches }: CmdletSignature) {
    const positionals = parametersIn(positional);
    const specific = [...positionals, ...parametersIn(withValue), ...parametersIn(switches, true)];
    const common = [...parametersIn(COMMON.withValue), ...parametersIn(COMMON.switches, true)];
    const unnamed: PipelineItem[][] = [];
    for (let at = 0; at < args.length; at++) {
      const { name, value } = args[at] as CmdletArgument;
      if (name === undefined) {
        unnamed.push(value ?? []);
        continue;
      }
      const typed = name.toLowerCase();
      const withPrefix = (list: typeof specific) =>
        list.filter(({ spellings }) => spellings.some((one) => one.startsWith(typed)));
      const exact = [...specific, ...common].filter(({ spellings }) => spellings.includes(typed));
      const [match, secondMatch] = [exact, withPrefix(specific), withPrefix(common)].find(({ length }) => length) ?? [];
      if (!match || secondMatch) this.hasUnknownParameter = true;
      else this.#values.set(match.name, value ?? (match.isSwitch ? ['True'] : (args[++at]?.value ?? [])));
    }
    // `-LiteralPath` replaces `-Path`, so the next positional argument goes to the parameter after it.
    const unfilled = positionals.filter(
      ({ name }, at) => !this.#values.has(name) && !(name === 'Path' && at < 2 && this.#values.has('LiteralPath')),
    );
    for (const [at, value] of unnamed.entries()) {
      const parameter = unfilled[at];
      if (parameter) this.#values.set(parameter.name, value);
      else this.unbound.push(...value);
    }
  }

  items(name: string): PipelineItem[] | undefined {
    return this.#values.get(name);
  }

  text(name: string): string | undefined {
    const items = this.items(name);
    return items && joinItems(items);
  }

  isOn(name: string): boolean {
    return (this.text(name) ?? 'False') !== 'False';
  }
}
