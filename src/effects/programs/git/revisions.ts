// What a revision names once the earlier commands of the line have switched, committed, reset or made branches and tags.
import type { Ref } from '../../../project/repo/worktree.ts';
import type { GitEffect } from '../../git-effect.ts';

/** An existing commit, and how many commits the line has made on top of it. */
interface Position {
  revision: string;
  ahead: number;
}

export class Revisions {
  /** Where the line has put each name. `HEAD` stands for a detached one. */
  readonly #moved = new Map<string, Position>();
  #current: string;
  /** The branch that the line last left. */
  previous?: string;

  /** `effects` are those of the line so far, in this worktree. */
  constructor(branch: string | undefined, refs: ReadonlyMap<string, Ref>, effects: GitEffect[]) {
    this.#current = branch ?? 'HEAD';
    for (const effect of effects) {
      if (effect.kind === 'switch') {
        const name = effect.branch ?? 'HEAD';
        const exists = effect.branch && (this.#moved.has(name) || refs.has(`refs/heads/${name}`));
        if (!exists) this.#moved.set(name, this.#position(effect.start ?? 'HEAD'));
        if (name !== this.#current)
          [this.previous, this.#current] = [effect.renames ? this.previous : this.#current, name];
      } else if (effect.kind === 'create-ref') {
        this.#moved.set(effect.name, this.#position(effect.start));
      } else if (effect.kind === 'merge' && effect.resets && effect.into !== 'default') {
        this.#moved.set(effect.into?.branch ?? this.#current, this.#position(effect.revision ?? 'HEAD'));
      } else if (effect.kind === 'commit' || (effect.kind === 'replay' && effect.commits)) {
        const { revision, ahead } = this.#position('HEAD');
        const count = effect.kind === 'replay' ? effect.replays.length : 1;
        this.#moved.set(this.#current, { revision, ahead: ahead + count });
      }
    }
  }

  #position(typed: string): Position {
    const [, given = '', steps = ''] = /^(@\{-1\}|.*?)((?:[~^]|@\{).*)?$/s.exec(typed) ?? [];
    const isHead = ['HEAD', '@', ''].includes(given);
    const name = isHead ? this.#current : ['-', '@{-1}'].includes(given) ? (this.previous ?? '@{-1}') : given;
    if (steps.startsWith('@{')) return { revision: (/^@\{\d/.test(steps) ? given : name) + steps, ahead: 0 };
    const { revision, ahead } = this.#moved.get(name) ?? { revision: name, ahead: 0 };
    if (!ahead) return { revision: revision + steps, ahead };
    const back = (steps.match(/~\d*|\^1?(?![\d{!])/g) ?? []).reduce((sum, step) => sum + Number(step.slice(1) || 1), 0);
    return back < ahead ? { revision, ahead: ahead - back } : { revision: `${revision}~${back - ahead}`, ahead: 0 };
  }

  /** Whether the line has made or moved a branch or tag of this name. */
  has(name: string): boolean {
    return name !== 'HEAD' && this.#moved.has(name);
  }

  /** The newest commit that exists already, of those that `typed` will lead to. */
  nearest(typed: string): string {
    return this.#position(typed).revision;
  }

  /** A revision or a range as git would have to be given it now. Undefined if the line has yet to make its commit. */
  existing(typed: string): string | undefined {
    const [, not = '', rest = ''] = /^(\^?)(.*)$/s.exec(typed) ?? [];
    const ends = rest
      .split(/(\.{2,3})/)
      .map((part, at) => (at % 2 ? { revision: part, ahead: 0 } : this.#position(part)));
    // No existing commit is among those that the line makes, so they can be left out of what a range excludes.
    return ends.at(-1)?.ahead && !not ? undefined : not + ends.map(({ revision }) => revision).join('');
  }
}
