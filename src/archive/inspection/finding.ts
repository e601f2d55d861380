export interface Finding {
  kind:
    | 'unreadable'
    | 'record'
    | 'raw'
    | 'unfinished'
    | 'manifest'
    | 'file'
    | 'markdown'
    | 'unrenderable'
    | 'twin'
    | 'token'
    | 'state'
    | 'library'
    | 'table'
    | 'login';
  /** Relative to the archive's root. */
  path: string;
  /** The file at fault, relative to the thread's folder. */
  file?: string | undefined;
  problem: string;
  /** After a repair: `queued` is left to the next sync, and `beyond-repair` cannot be had again. */
  outcome?: 'repaired' | 'queued' | 'beyond-repair';
}

/** Something that a thread has, or had, and its folder does not. The folder need not be damaged for that. */
export interface Lack {
  kind: 'behind' | 'no-answer' | 'second-reply' | 'lesser-copy' | 'file' | 'damaged';
  name?: string;
  reason: string;
  /** When a fetch may bring it. Absent when none can. */
  dueAt?: number | undefined;
  /** The service has given the same twice, so it is believed. Each sweep asks again all the same. */
  isBelieved?: boolean | undefined;
  /** We have given up on a file that the service made. Old uploads are known to vanish, and do not count. */
  isUnavailable?: boolean | undefined;
  /** The raw files hold it, so any sync writes it out. */
  needsNoFetch?: true;
  /** For a file that has never been asked for: the host of its link. */
  untriedHost?: string | undefined;
}

export interface FolderReport {
  folder: string;
  /** Undefined without a readable `thread.json`. */
  uuid: string | undefined;
  findings: Finding[];
  lacks: Lack[];
  hasPythonMarkdown?: boolean;
  /** An earlier version wrote it, or the raw files hold a file that is not written out. No damage. */
  needsRenewal?: boolean;
}

export const HAND_EDIT = 'was edited by hand';

/** A hand edit and a stored token are worth a word from `verify`, but nothing is missing for them. */
export function isDamage({ kind, problem }: Finding): boolean {
  return kind !== 'token' && problem !== HAND_EDIT;
}
