/** Indexes the documents beside the threads. Each is entered like a thread, with its path for an id. */
import { type ArchiveDocument, listDocumentFiles, listDocuments } from '../../archive/account/documents.ts';
import { stampFile } from '../../archive/store/cache.ts';
import { describeError } from '../../base/errors.ts';
import { warn } from '../../base/events.ts';
import { goneSinceIn } from '../../render/account/items.ts';
import { unescapeText } from '../../render/escape.ts';
import { type Entry, entryOf } from '../entry.ts';
import { proseOf } from '../file-prose.ts';
import type { IndexedDocument, IndexJob, Passage } from '../model.ts';
import { arrange, fromMarkdown } from '../passages.ts';
import type { Store } from '../store.ts';
import { completeVocabulary, putThread, removeThread } from '../writing.ts';
import { stampDocuments } from './changes.ts';
import { documentText } from './read.ts';

type Document = Omit<ArchiveDocument, 'kind'> &
  Pick<IndexedDocument, 'kind'> & { goneSince?: string | undefined };

/** Under a page's title, with the way back to the page above it. */
const FIRST_LINES = /^# .*\n+(?:.*\]\((?:\.\.\/)?\w+\.md\).*\n)?/;
const BEFORE_HEADING = /\n(?=#+ )/;
const HEADING_OR_FACTS = /^(?:#+ .+|_.+_)$/gm;
const LOCAL_LINK = /\\?\[([^[\]\n]*?)\\?\]\([^\s():]+\)/g;

export async function updateDocuments(store: Store, job: IndexJob): Promise<void> {
  const { archive, signal, account } = job;
  // Taken first, so that a write during the reading shows as a change.
  const stamp = stampDocuments(archive);
  const indexed = store.all<{ path: string; version: string }>('SELECT path, version FROM folders');
  const left = new Map(indexed.map(({ path, version }) => [path, version]));
  for (const document of [...listDocuments(archive), ...listDocumentFiles(archive)]) {
    signal.throwIfAborted();
    const { path, seenBy } = document;
    const version = JSON.stringify([stampFile(archive.path(path)), document]);
    const isCurrent = left.get(path) === version;
    left.delete(path);
    if (isCurrent) continue;
    const { text = '', problem } = await documentText(archive.root, document).then(
      (read) => read ?? { text: '', problem: undefined },
      (error) => ({ text: '', problem: describeError(error) }),
    );
    if (problem && (!account || seenBy.includes(account)))
      warn(job, `Search skips text in ${archive.path(path)}: ${problem}`);
    const entry = await entryFor(document, text);
    store.transaction(() => {
      putThread(store, entry);
      store.run('REPLACE INTO folders (path, version) VALUES (?, ?)', path, version);
    });
  }
  store.transaction(() => {
    for (const path of left.keys()) {
      removeThread(store, path);
      store.run('DELETE FROM folders WHERE path = ?', path);
    }
    completeVocabulary(store);
    store.setNote('complete', stamp);
  });
}

async function entryFor(document: Document, text: string): Promise<Entry> {
  const { path, kind, title, account = '', seenBy, space } = document;
  const passages: Passage[] =
    kind === 'file' ? [{ kind, text: await proseOf(path, text) }] : sectionsOf(text);
  const goneSince = kind === 'note' ? goneSinceIn(FIRST_LINES.exec(text)?.[0] ?? '') : document.goneSince;
  const unused = { mode: 'search', updatedAt: undefined, turns: undefined, preview: '', url: '' } as const;
  const summary: IndexedDocument = {
    ...unused,
    uuid: path,
    folder: undefined,
    kind,
    title,
    account,
    space,
    goneSince,
  };
  return entryOf({ ...summary, seenBy, passages: arrange(title, passages) });
}

/** An item's heading and date are passages of their own, so that a snippet shows the words of one memory or task. */
function sectionsOf(markdown: string): Passage[] {
  const sections = markdown.replace(FIRST_LINES, '').replace(LOCAL_LINK, '$1').split(BEFORE_HEADING);
  return sections.flatMap((section) => {
    const labels = (section.match(HEADING_OR_FACTS) ?? []).map((line) => line.replace(/^_|_$/g, ''));
    const goneSince = goneSinceIn(labels.join('\n'));
    return [section.replace(HEADING_OR_FACTS, ''), ...labels]
      .map((part) => fromMarkdown(part))
      .map(
        ({ text, options }): Passage => ({ kind: 'answer', text: unescapeText(text), options, goneSince }),
      );
  });
}
