/** How the derived files in a folder differ from what the raw records give. It writes nothing. */
import { ifPresent, readBytes } from '../../base/files.ts';
import { conflictSides } from '../../base/git-conflicts.ts';
import { pathOnDisk } from '../../base/paths.ts';
import { separateAdditions, withAdditions } from './front-matter.ts';
import type { Backing } from './inputs.ts';
import { backingOf } from './inputs.ts';
import type { Authorship } from './seal.ts';
import {
  bodyOf,
  hasBody,
  namedInputs,
  sealed,
  sealFor,
  sealState,
  withoutSeal,
  withUnixLineEnds,
} from './seal.ts';

/** The derived files of one folder, as the raw records give them now. */
export interface View {
  /** By path in the folder. */
  pages: Map<string, string>;
  inputsOf(path: string): string[];
  /** Every input that some raw record holds. */
  held(): Set<string>;
  /** Files that we may have written earlier. Those that are ours, and no pages now, are removed. */
  formerPages?: string[];
  /** The pages are always written together with the records, and make sense only together. */
  isExact?: boolean;
  /** The records are as they were when the pages were written, so a page with the right text names the right inputs. */
  hasSameInputs?: boolean;
  /** Whether the records hold all that a page says which is too old to name its inputs. By default they do not. */
  vouchesFor?(text: string): boolean;
  /** No sync has written these pages yet, so it is no damage that they are missing. */
  mayBeUnwritten?: boolean;
  /** Unsealed pages are another tool's, and no hand edits. */
  isForeign?: boolean;
  /** Lets the kind carry over what a user has added to a file, or leave the file alone. */
  adjust?(difference: Difference): Difference | undefined;
}

export interface Difference {
  path: string;
  /** `outdated` has the right text under an older ending, and `cut` only the start of the right text. */
  found: Authorship | 'missing' | 'outdated' | 'cut';
  /** Undefined for a file that is to be removed. */
  content: string | undefined;
  existing: Buffer | undefined;
  /** Someone has edited the file, and what we would write is still what we wrote then. */
  isOnlyEdited?: boolean;
  /** For a file whose text is about to go. */
  backing?: Backing;
}

export function findDifferences(folder: string, view: View): Difference[] {
  let held: Set<string> | undefined;
  const backingOfText = (text: string, { path, content }: Difference): Backing => {
    const named = namedInputs(text);
    if (!named) return view.vouchesFor?.(text) ? 'backed' : 'poorer';
    held ??= view.held();
    return backingOf(named, content ? view.inputsOf(path) : [], held);
  };
  const withBacking = (difference: Difference): Difference => {
    const { path, found, existing } = difference;
    if (!existing || !path.endsWith('.md')) return difference;
    const text = withUnixLineEnds(existing.toString());
    if (found === 'ours' || (found === 'unsealed' && view.isForeign))
      return { ...difference, backing: backingOfText(text, difference) };
    // An edited file is kept whole in any case, but a merge of two of our pages is no edit.
    const isSpare = (side: string) =>
      sealState(side) === 'ours' && backingOfText(side, difference) === 'backed';
    return found === 'edited' && conflictSides(text)?.every(isSpare)
      ? { ...difference, backing: 'backed' }
      : difference;
  };
  const changed = [...view.pages].flatMap(([path, text]) => compare(folder, path, text, view) ?? []);
  const removed =
    view.formerPages?.flatMap((path) => (view.pages.has(path) ? [] : removalOf(folder, path))) ?? [];
  // Removals first: on a disk that ignores case, a page whose name changed only in case is the same file.
  return [...removed, ...changed]
    .flatMap((each) => (view.adjust ? view.adjust(each) : each) ?? [])
    .map(withBacking);
}

function compare(folder: string, path: string, text: string, view: View): Difference | undefined {
  const existing = ifPresent(() => readBytes(pathOnDisk(`${folder}/${path}`)));
  if (!path.endsWith('.md')) {
    const isSame = existing?.equals(Buffer.from(text)) || withUnixLineEnds(String(existing)) === text;
    return isSame ? undefined : { path, existing, content: text, found: existing ? 'ours' : 'missing' };
  }
  const body = bodyOf(text);
  if (existing && view.hasSameInputs && hasBody(existing, body)) return undefined;
  const content = sealed(body, view.inputsOf(path));
  if (!existing) return { path, existing, content, found: 'missing' };

  const old = withUnixLineEnds(existing.toString());
  const wanted = withUnixLineEnds(content);
  const { own = old, added } = (sealState(old) !== 'ours' && separateAdditions(old)) || {};
  if (own === wanted) return undefined;
  const state = sealState(own);
  const hasSameText = state !== 'edited' && bodyOf(withoutSeal(own)) === withUnixLineEnds(body);
  // What a user has added to an unsealed file counts as theirs, so only our own text can have been cut.
  const isCut = state === 'unsealed' && wanted.startsWith(old);
  const seals = [wanted.slice(wanted.lastIndexOf('<!--')), sealFor(body)];
  return {
    path,
    existing,
    content: withAdditions(content, added),
    found: hasSameText ? 'outdated' : isCut ? 'cut' : state,
    isOnlyEdited: state === 'edited' && seals.some((seal) => old.includes(seal)) && !conflictSides(old),
  };
}

function removalOf(folder: string, path: string): Difference[] {
  const existing = readBytes(pathOnDisk(`${folder}/${path}`));
  const isOurs = sealState(withUnixLineEnds(existing.toString())) === 'ours';
  return isOurs ? [{ path, existing, found: 'ours', content: undefined }] : [];
}
