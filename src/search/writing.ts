/** Putting threads into the index and taking them out. The caller runs the transaction. */
import type { FolderReading } from './documents.ts';
import { BARRIER, fold } from './fold.ts';
import type { Passage, ThreadDocument } from './model.ts';
import { nameList, type Store } from './store.ts';

const COLUMNS: Passage['kind'][][] = [
  ['title'],
  ['question'],
  ['answer', 'preview', 'report', 'sub-agent', 'replaced'],
  ['source'],
];

export function putThread(store: Store, { passages, ...summary }: ThreadDocument): void {
  const { uuid, folder, mode, updatedAt, account, space, via } = summary;
  removeThread(store, uuid);
  const id = store.run(
    'INSERT INTO threads VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)',
    uuid,
    folder ?? null,
    mode,
    updatedAt ?? null,
    via ?? null,
    account,
    accountNames(account, folder),
    space ? JSON.stringify(space) : null,
    nameList(space?.title, space?.slug, space?.uuid),
  );
  store.run('INSERT INTO texts VALUES (?, ?, ?)', id, JSON.stringify(summary), JSON.stringify(passages));
  const columns = COLUMNS.map((kinds) => {
    const texts = passages.filter(({ kind }) => kinds.includes(kind)).map(({ text }) => fold(text));
    return texts.join(` ${BARRIER} `);
  });
  store.run(
    'INSERT INTO words (rowid, title, questions, answers, sources) VALUES (?, ?, ?, ?, ?)',
    id,
    ...columns,
  );
}

export function setAccount(store: Store, uuid: string, folder: string, account: string): void {
  const names = accountNames(account, folder);
  store.run('UPDATE threads SET account = ?, account_names = ? WHERE uuid = ?', account, names, uuid);
  const sql =
    "UPDATE texts SET summary = json_set(summary, '$.account', ?) WHERE id IN (SELECT id FROM threads WHERE uuid = ?)";
  store.run(sql, account, uuid);
}

function accountNames(account: string, folder: string | undefined): string {
  return nameList(account, folder?.split('/')[0]);
}

export function removeThread(store: Store, uuid: string): void {
  for (const id of store.column<number>('SELECT id FROM threads WHERE uuid = ?', uuid)) {
    for (const table of ['threads', 'texts', 'words']) store.run(`DELETE FROM ${table} WHERE rowid = ?`, id);
  }
}

export function putFolder(store: Store, { folder, version, document, damage }: FolderReading): void {
  const [before] = store.column<string | null>('SELECT uuid FROM folders WHERE path = ?', folder);
  if (before && before !== document?.uuid) withdraw(store, folder, before);
  store.run(
    'UPDATE folders SET version = ?, uuid = ?, damage = ?, watched = watched OR ? WHERE path = ?',
    version,
    document?.uuid ?? null,
    damage ?? null,
    Number(!document || damage !== undefined),
    folder,
  );
  if (!document) return;
  const lead = newerCopy(store, document);
  putThread(store, lead ? withTwin(lead, document) : document);
  if (!lead) requeueTwins(store, folder, document.uuid);
}

export function removeFolder(store: Store, folder: string): void {
  const [uuid] = store.column<string | null>('SELECT uuid FROM folders WHERE path = ?', folder);
  store.run('DELETE FROM folders WHERE path = ?', folder);
  if (uuid) withdraw(store, folder, uuid);
}

/** Two machines, or the Python tool, can leave several folders for one thread. The newest stands for it. */
function newerCopy(
  store: Store,
  { uuid, folder = '', updatedAt = 0 }: ThreadDocument,
): ThreadDocument | undefined {
  const sql =
    'SELECT summary, passages FROM threads JOIN texts USING (id) WHERE uuid = ? AND folder != ? AND updated >= ?';
  const [row] = store.all<{ summary: string; passages: string }>(sql, uuid, folder, updatedAt);
  return row && { ...JSON.parse(row.summary), passages: JSON.parse(row.passages) };
}

function withTwin(lead: ThreadDocument, twin: ThreadDocument): ThreadDocument {
  const known = new Set(lead.passages.map(({ text }) => text));
  const added = twin.passages.filter(({ text }) => !known.has(text));
  return {
    ...lead,
    passages: [...lead.passages, ...added.map(({ text }): Passage => ({ kind: 'replaced', text }))],
  };
}

function requeueTwins(store: Store, folder: string, uuid: string): void {
  store.run('UPDATE folders SET version = NULL WHERE uuid = ? AND path != ?', uuid, folder);
}

/** The folder no longer holds the thread, so another folder or a library's row may have to stand for it. */
function withdraw(store: Store, folder: string, uuid: string): void {
  requeueTwins(store, folder, uuid);
  if (store.column('SELECT id FROM threads WHERE uuid = ? AND folder = ?', uuid, folder).length === 0) return;
  removeThread(store, uuid);
  store.setNote('libraries', null);
}
