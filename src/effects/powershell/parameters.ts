import { joinItems, type PipelineItem } from './session.ts';

/** One argument: a parameter's name, a value, or both as in `-Path:x`. */
export interface CmdletArgument {
  name?: string;
  value?: PipelineItem[];
}

/** Lists with spaces between. `A|B` gives A an alias. */
export interface CmdletSignature {
  /** In their order. */
  positional?: string;
  valued?: string;
  switches?: string;
}

const COMMON = {
  valued: `ErrorAction|ea WarningAction|wa InformationAction|infa ProgressAction|proga ErrorVariable|ev
    WarningVariable|wv InformationVariable|iv OutVariable|ov OutBuffer|ob PipelineVariable|pv`,
  switches: 'Verbose|vb Debug|db WhatIf|wi Confirm|cf',
};

const parametersIn = (list: string | undefined, isSwitch = false) =>
  (list?.match(/\S+/g) ?? []).map((entry) => ({
    name: entry.split('|')[0] ?? '',
    spellings: entry.toLowerCase().split('|'),
    isSwitch,
  }));

/** A cmdlet's arguments, by the names in its signature. */
export class BoundParameters {
  readonly #values = new Map<string, PipelineItem[]>();
  /** Values that no parameter took. */
  readonly unbound: PipelineItem[] = [];
  /** A name matched no parameter, or several. */
  hasUnknownParameter = false;

  constructor(args: CmdletArgument[], { positional, valued, switches }: CmdletSignature) {
    const places = parametersIn(positional);
    const own = [...places, ...parametersIn(valued), ...parametersIn(switches, true)];
    const common = [...parametersIn(COMMON.valued), ...parametersIn(COMMON.switches, true)];
    const unnamed: PipelineItem[][] = [];
    for (let at = 0; at < args.length; at++) {
      const { name, value } = args[at] as CmdletArgument;
      if (name === undefined) {
        unnamed.push(value ?? []);
        continue;
      }
      const typed = name.toLowerCase();
      const starting = (list: typeof own) =>
        list.filter(({ spellings }) => spellings.some((one) => one.startsWith(typed)));
      const exact = [...own, ...common].filter(({ spellings }) => spellings.includes(typed));
      const [meant, rival] = [exact, starting(own), starting(common)].find(({ length }) => length) ?? [];
      if (!meant || rival) this.hasUnknownParameter = true;
      else this.#values.set(meant.name, value ?? (meant.isSwitch ? ['True'] : (args[++at]?.value ?? [])));
    }
    // A literal path takes the first place, as a path would.
    const open = places.filter(
      ({ name }, at) => !this.#values.has(name) && !(name === 'Path' && at < 2 && this.#values.has('LiteralPath')),
    );
    for (const [at, value] of unnamed.entries()) {
      const place = open[at];
      if (place) this.#values.set(place.name, value);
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
