import { type Item, joined } from './session.ts';

/** One argument: a parameter's name, a value, or both as in `-Path:x`. */
export interface Argument {
  name?: string;
  value?: Item[];
}

/** Lists with spaces between. `A|B` gives A an alias. */
export interface Signature {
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
export class Bound {
  readonly #values = new Map<string, Item[]>();
  /** Values that no parameter took. */
  readonly extra: Item[] = [];
  /** A name matched no parameter, or several. */
  misspelled = false;

  constructor(args: Argument[], { positional, valued, switches }: Signature) {
    const places = parametersIn(positional);
    const own = [...places, ...parametersIn(valued), ...parametersIn(switches, true)];
    const common = [...parametersIn(COMMON.valued), ...parametersIn(COMMON.switches, true)];
    const unnamed: Item[][] = [];
    for (let at = 0; at < args.length; at++) {
      const { name, value } = args[at] as Argument;
      if (name === undefined) {
        unnamed.push(value ?? []);
        continue;
      }
      const typed = name.toLowerCase();
      const starting = (list: typeof own) =>
        list.filter(({ spellings }) => spellings.some((one) => one.startsWith(typed)));
      const exact = [...own, ...common].filter(({ spellings }) => spellings.includes(typed));
      const [meant, rival] = [exact, starting(own), starting(common)].find(({ length }) => length) ?? [];
      if (!meant || rival) this.misspelled = true;
      else this.#values.set(meant.name, value ?? (meant.isSwitch ? ['True'] : (args[++at]?.value ?? [])));
    }
    // A literal path takes the first place, as a path would.
    const open = places.filter(
      ({ name }, at) => !this.#values.has(name) && !(name === 'Path' && at < 2 && this.#values.has('LiteralPath')),
    );
    for (const [at, value] of unnamed.entries()) {
      const place = open[at];
      if (place) this.#values.set(place.name, value);
      else this.extra.push(...value);
    }
  }

  items(name: string): Item[] | undefined {
    return this.#values.get(name);
  }

  text(name: string): string | undefined {
    const items = this.items(name);
    return items && joined(items);
  }

  isOn(name: string): boolean {
    return (this.text(name) ?? 'False') !== 'False';
  }
}
