/** Links between the files of a vault. They are relative, so the vault may be any folder of an Obsidian vault. */
import { posix } from 'node:path';
import { oneLine } from '../../base/text.ts';
import { formatInstant } from '../../base/time.ts';
import { LONGEST_HEADING } from '../conversation.ts';
import { facts, link, pathTarget } from '../escape.ts';

/** A thread's note, as others name it. Every path here is relative to the vault, with `/`. */
export interface ThreadLink {
  path: string;
  title: string;
  /** 0 when it is unknown. */
  time: number;
  /** The id by which an answer cites it. */
  contextId: string | undefined;
}

/** In composed form (NFC), as Obsidian knows a file however the disk spells it. So every machine writes the same link. */
export function relativePath(fromNote: string, toFile: string): string {
  const folder = fromNote.slice(0, fromNote.lastIndexOf('/') + 1).normalize();
  const to = toFile.normalize();
  return to.startsWith(folder) ? to.slice(folder.length) : posix.relative(`/${folder}`, `/${to}`);
}

/** Give a `label` other than the note's name: on a rename Obsidian may change such a one, which would pass for an edit. */
export function noteLink(label: string, fromNote: string, to: string): string {
  // Written as Obsidian writes them, since `decodeURI` would leave these two encoded.
  return link(label, pathTarget(relativePath(fromNote, to)).replace(/%2[46]/g, decodeURIComponent));
}

export function threadLink(fromNote: string, { path, title, time }: ThreadLink): string {
  const day = time > 0 ? formatInstant(time).slice(0, 10) : 'Undated';
  return noteLink(facts([day, oneLine(title, LONGEST_HEADING) || 'Untitled']), fromNote, path);
}
