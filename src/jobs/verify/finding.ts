export interface Finding {
  kind:
    | 'unreadable'
    | 'record'
    | 'raw'
    | 'unfinished'
    | 'manifest'
    | 'file'
    | 'markdown'
    | 'state'
    | 'library'
    | 'table'
    | 'login';
  /** Relative to the archive's root. */
  path: string;
  problem: string;
  /** After a repair: `queued` is left to the next sync, and `beyond-repair` cannot be had again. */
  outcome?: 'repaired' | 'queued' | 'beyond-repair';
}
