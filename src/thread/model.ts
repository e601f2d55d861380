/** A thread as the rest of the program sees it. Times are milliseconds since 1970. */

export const MODES = ['search', 'deep-research', 'computer', 'council', 'study'] as const;
export type Mode = (typeof MODES)[number];

export interface Space {
  uuid: string;
  title: string;
  slug: string;
}

export interface Thread {
  /** The first turn's id, which is the id in the thread's URL. Empty when no entry has one. */
  uuid: string;
  contextUuid: string | undefined;
  /** Empty when the replies hold neither a title nor a question. */
  title: string;
  mode: Mode;
  author: string | undefined;
  space: Space | undefined;
  createdAt: number | undefined;
  updatedAt: number | undefined;
  /** False while a turn is still being answered. A paused, cancelled or limit-stopped turn is finished. */
  finished: boolean;
  turns: Turn[];
  /** Every version of every asset, upload and generated medium, each once, in a stable order. */
  files: ThreadFile[];
  /** Everything cited or consulted, each once. */
  sources: Source[];
  surprises: Surprise[];
}

export interface Turn {
  /** From 1. */
  number: number;
  id: string;
  question: string;
  /** As the service wrote it, with `[n]` marks. */
  answer: { text: string } | undefined;
  /** The mark `[n]` means position n, from 1. */
  sources: Source[];
}

export interface Source {
  name: string;
  url: string;
  snippet: string;
  timestamp: string | undefined;
}

export interface ThreadFile {
  /** Unique in the thread, and the same in every reply whatever the link's signature. */
  id: string;
  /** The service's id, with which an expired link can be renewed. */
  assetUuid: string | undefined;
  /** As the service gives it: not safe as a path, and perhaps without an extension. */
  name: string;
  /** The extension (no dot) that the link, media type or asset type suggests for a name without one. */
  extensionHint: string | undefined;
  /** The service's asset type, or `UPLOAD` or `GENERATED_MEDIA`. */
  type: string;
  /** Shared by the versions of one file. */
  family: string;
  /** From 1 within the family, oldest first. */
  version: number;
  createdAt: number | undefined;
  content: FileContent;
}

export type FileContent =
  | { kind: 'link'; url: string }
  | { kind: 'inline'; text: string; partial: boolean }
  /** The service names the file but offers no way to fetch it. */
  | { kind: 'unavailable'; path: string };

/** Something this version does not understand: the first sign that the service has changed. */
export interface Surprise {
  kind: 'step' | 'block' | 'item' | 'status' | 'no-answer';
  /** The service's type name; empty for `no-answer`. Never content. */
  name: string;
  turn: number | undefined;
}
