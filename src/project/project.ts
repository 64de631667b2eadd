import type { Caller } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { BadInput, Refused } from '../shared/errors.ts';
import { lazy } from '../shared/lazy.ts';
import { readExcludedFiles } from './excluded-files.ts';
import type { PolicyChange } from './policy/compare.ts';
import type { LoadedPolicy } from './policy/load.ts';
import type { Policy } from './policy/policy.ts';
import { readTrustContent } from './policy/trust-content.ts';
import { Checkout } from './repo/checkout.ts';
import { createFileClassifier, type FileClassifier } from './repo/file-class.ts';
import type { Worktree } from './repo/worktree.ts';
import { folderLocation, gitLocations } from './state-keys.ts';
import { recordLocations } from './state-location.ts';
import type { AuditEntry } from './store/audit-record.ts';
import { Grants } from './store/grants.ts';
import type { Store } from './store/store.ts';

/** Everything that stores state under a project's path also logs an entry of one of these kinds. */
const KINDS_THAT_STORE_STATE = ['workflow', 'check', 'task', 'off', 'waive', 'trust', 'accept', 'no-test'];

/** What one hook call or command can see: its caller, the store, and every project. */
export interface ProjectFinder {
  readonly store: Store;
  readonly caller: Caller;
  /** The project of the caller's working folder. */
  currentProject(): Promise<Project>;
  /** The worktree that holds a real path, else the plain folder that does. */
  projectAt(path: string): Promise<Project>;
  /** Opens the project again with nothing cached, for use after this process has changed it. */
  reopen(project: { root: string }): Promise<Project>;
  worktreeAt(path: string): Worktree | undefined;
}

/** A git worktree or a plain folder, and the policy that governs it. */
export class Project {
  readonly store: Store;
  readonly caller: Caller;
  readonly policy: Policy;
  readonly classOf: FileClassifier;
  /** Absent in a plain folder and in a bare repository. */
  readonly checkout: Checkout | undefined;
  /** Set in a bare repository, for questions about its branches. Its files are treated as a plain folder's. */
  readonly bareCheckout: Checkout | undefined;
  /** Shared by all worktrees of a repository. */
  readonly grants: Grants;

  constructor(
    readonly workspace: ProjectFinder,
    readonly root: string,
    readonly loadedPolicy: LoadedPolicy,
    private readonly worktree?: Worktree,
    /** The branches for which the call that is being checked asks the person for `strut no-test`. */
    readonly noTestOn: readonly string[] = [],
  ) {
    const { store, caller } = workspace;
    this.store = store;
    this.caller = caller;
    this.policy = loadedPolicy.policy;
    this.classOf = createFileClassifier(this.policy.files);
    this.grants = new Grants(store.dir, worktree?.commonDir ?? root);
    if (!worktree) return;
    const excludedFiles = lazy(() => readExcludedFiles(store.runs, worktree));
    const checkout = new Checkout(worktree, this.policy, this.classOf, excludedFiles);
    if (worktree.isBare()) this.bareCheckout = checkout;
    else this.checkout = checkout;
  }

  /** Whether a person ran `strut trust` here for the policy and modules as they are now, even if there are none. */
  async isTrusted(): Promise<boolean> {
    return this.grants.trusts(readTrustContent(this.root).digest);
  }

  /** The loosenings in the policy file that do not apply, because no person has accepted them. */
  get unacceptedChanges(): PolicyChange[] {
    return this.loadedPolicy.unaccepted?.waiting ?? [];
  }

  /** Until a person trusts the project, guards are checked against this policy as well as the project's. */
  get guardPolicy(): Policy {
    return this.loadedPolicy.guardPolicy ?? this.loadedPolicy.global;
  }

  /** This project as it would be under another policy. */
  withPolicy(policy: Policy): Project {
    const loaded = { ...this.loadedPolicy, policy, unaccepted: undefined };
    return new Project(this.workspace, this.root, loaded, this.worktree, this.noTestOn);
  }

  /** This project as one of strut's own commands, earlier in a line, would leave it. */
  assuming({ worktree = this.worktree, noTestOn = this.noTestOn }): Project {
    return new Project(this.workspace, this.root, this.loadedPolicy, worktree, noTestOn);
  }

  /** For commands that need git and a valid policy. Throws if either is missing. */
  requireCheckout(): Checkout {
    if (this.loadedPolicy.broken) throw new BadInput(this.loadedPolicy.broken.cause);
    if (this.bareCheckout) {
      const next = 'Run this in a worktree, which `git worktree add DIR` makes.';
      throw new Refused(`${this.root} is a bare repository. ${next}`);
    }
    if (!this.checkout) throw new Refused(`${this.root} is no git repository. Run \`git init\` first.`);
    return this.checkout;
  }

  /** Records an entry under this project and, unless it names one, the caller's session. */
  async audit(entry: AuditEntry): Promise<void> {
    const { store, caller, worktree } = this;
    if (KINDS_THAT_STORE_STATE.includes(entry.kind))
      await recordLocations(store, worktree ? gitLocations(worktree) : [folderLocation(this.root)]);
    return store.audit({ project: this.root, session: caller.env[CLIENT_ENV.sessionId], ...entry });
  }
}
