/** The kinds of item besides threads, of which an archive has too many to open them all. Sync, `verify` and `status` go through this list. */

import type { Library } from '../account/library.ts';
import type { KnownThreads } from '../account/space-groups.ts';
import type { Archive } from '../archive.ts';
import type { Item } from '../store/item.ts';
import { inspectRecords } from '../store/item.ts';
import { LedgerTable } from '../store/ledger.ts';
import type { Problem } from '../store/problem.ts';
import type { WhenUnbacked } from '../store/publish.ts';
import { accountKind } from './account.ts';
import { importsKind } from './imports.ts';
import { spacesKind } from './spaces.ts';

export interface KindContext {
  archive: Archive;
  catalog: KnownThreads;
  libraries: Library[];
  ledgers: LedgerTable;
  whenUnbacked: WhenUnbacked;
}

/** Gives the items of one kind that an archive has. Nothing is rendered until an item's `view` is called. */
export type ItemKind = (context: KindContext) => Item[];

const KINDS: ItemKind[] = [spacesKind, accountKind, importsKind];

export function itemsBesideThreads(
  catalog: KnownThreads,
  libraries: Library[],
  whenUnbacked: WhenUnbacked = 'leave',
): Item[] {
  const { archive } = catalog;
  const context = { archive, catalog, libraries, ledgers: new LedgerTable(archive), whenUnbacked };
  return KINDS.flatMap((kind) => kind(context));
}

/** What is wrong with their raw records. It needs no catalog, and renders nothing. */
export function rawProblemsBesideThreads(archive: Archive, libraries: Library[]): Problem[] {
  return itemsBesideThreads({ archive, states: new Map() }, libraries).flatMap(inspectRecords);
}
