/** Ids repeat across files, so a task is identified by its list's path and its id. */
export interface TaskRef {
  list: string;
  id: string;
}

export interface RemoteTaskState {
  holder: string;
  owner: string;
  done: boolean;
}

/** Grants leases across machines. `owner` is the id of a tab on this machine. Throws `Refused` if unreachable. */
export interface LeaseBackend {
  /** A task that is done is granted again only with `byName`, which means that it was asked for by its id. */
  claim(task: TaskRef, owner: string, byName: boolean): Promise<{ leaseMs: number } | { holder: string }>;
  /** Undefined once the lease is lost. */
  renew(task: TaskRef, owner: string): Promise<{ leaseMs: number } | undefined>;
  release(task: TaskRef, owner: string, done: boolean): Promise<void>;
  /** The tasks of a list that are held or done, by id. */
  heldOrDone(list: string): Promise<Map<string, RemoteTaskState>>;
}
