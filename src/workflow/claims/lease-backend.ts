/** Ids repeat across files, so a task is its list plus its id. */
export interface TaskRef {
  list: string;
  id: string;
}

export interface RemoteTaskState {
  holder: string;
  owner: string;
  done: boolean;
}

/** Decides between machines. `owner` names a tab on this one, and outlives `/clear`. Throws `Refused` if it cannot answer. */
export interface LeaseBackend {
  /** A task that is done is granted again only `byName`. */
  claim(
    task: TaskRef,
    owner: string,
    byName: boolean,
  ): Promise<{ leaseMs: number } | { holder: string; done?: boolean }>;
  /** Undefined once the lease is lost. */
  renew(task: TaskRef, owner: string): Promise<{ leaseMs: number } | undefined>;
  release(task: TaskRef, owner: string, done: boolean): Promise<void>;
  /** The tasks of a list that are held or done, by id. */
  heldOrDone(list: string): Promise<Map<string, RemoteTaskState>>;
}
