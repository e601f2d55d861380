/** Raw replies to one `Thread`. Whatever the replies hold, nothing here throws. */
import { asObject, asString, type JsonObject } from '../base/json.ts';
import { parseInstant } from '../base/time.ts';
import { threadIdFromSlug } from '../perplexity/urls.ts';
import { detectMode, type ModeHints } from './facts/mode.ts';
import { metadataOf } from './facts/summary.ts';
import { findSurprises } from './facts/surprises.ts';
import { FileRegistry } from './files/file-registry.ts';
import { Uploads } from './files/uploads.ts';
import type { Space, Thread, Turn } from './model.ts';
import { type Entry, pairEntries } from './raw/entries.ts';
import { type RawThread, sharedFiles } from './raw/replies.ts';
import { fromEpoch } from './raw/values.ts';
import { redactThread } from './redact.ts';
import type { EntryContext } from './turn/entry-context.ts';
import { asSection } from './turn/section.ts';
import { allSources, numberedResults, readSources } from './turn/sources.ts';
import { entryStatus } from './turn/status.ts';
import { finishTurn, type TurnDraft } from './turn/turn.ts';
import { placeRuns, readBackgroundRuns } from './work/background.ts';
import { readWork } from './work/work.ts';

export function parseThread(raw: RawThread, hints: ModeHints = {}): Thread {
  const metadata = metadataOf(raw);
  const entries = pairEntries([raw.plain?.entries, raw.blocks?.entries]);
  const background = pairEntries([raw.plain?.background_entries, raw.blocks?.background_entries]);
  const shared = [raw.plain, raw.blocks].flatMap((reply) => sharedFiles(asObject(reply?.thread_metadata)));
  const registry = new FileRegistry(entries.concat(background), shared);
  const uploads = new Uploads(registry, entries);
  const contextOf = (entry: Entry): EntryContext => ({
    registry,
    uploads,
    lockedReason: entry.text('locked_reason') || asString(metadata.locked_reason),
    sources: readSources(numberedResults(entry)),
    depth: 0,
  });

  const drafts = entries.map((entry): TurnDraft => {
    const context = contextOf(entry);
    return { entry, context, uploads: uploads.ofEntry(entry), steps: readWork(entry, context) };
  });
  const runs = background.flatMap((entry) => readBackgroundRuns(entry, contextOf(entry)));
  const unplacedRuns = placeRuns(runs, drafts);
  const mode = detectMode(entries, metadata, hints);
  const turns = drafts.map((draft, index) => {
    const turn = finishTurn(draft, index + 1);
    return mode === 'page' ? asSection(turn, draft.entry, registry) : turn;
  });

  const firstText = (key: string) => entries.find((entry) => entry.text(key))?.text(key);
  const titles = [
    turns[0]?.heading,
    asString(metadata.title),
    firstText('thread_title'),
    ...turns.map(({ question }) => question),
  ];
  const isAnswering =
    turns.some(({ status }) => status.kind === 'answering') ||
    background.some((entry) => entryStatus(entry, '').kind === 'answering');
  return redactThread({
    uuid: threadIdFromSlug(firstText('thread_url_slug') ?? '') ?? turns.find(({ id }) => id)?.id ?? '',
    contextUuid: firstText('context_uuid'),
    title: titles.map((title) => title?.trim()).find(Boolean) ?? '',
    mode,
    author: firstText('author_username'),
    space: findSpace(entries),
    createdAt: parseInstant(metadata.created_at) ?? turns[0]?.createdAt,
    updatedAt: lastUpdate(metadata, entries),
    finished: !isAnswering,
    statusSummary: asString(metadata.thread_status_summary) || undefined,
    forms: formsOf(entries),
    turns,
    unplacedRuns,
    files: registry.finish(),
    sources: allSources(turns, unplacedRuns),
    surprises: findSurprises(turns, unplacedRuns),
  });
}

/** Whether the details reply is needed: a search whose plain reply lacks nothing does without it (P8). */
export function needsBlocks(thread: Thread): boolean {
  if (thread.mode === 'page') return false;
  const isUnanswered = (turn: Turn) => turn.status.kind !== 'answering' && !turn.answer;
  return (
    thread.mode !== 'search' ||
    thread.turns.some(isUnanswered) ||
    thread.files.some(({ content }) => content.kind === 'unavailable')
  );
}

function formsOf(entries: Entry[]): Thread['forms'] {
  const has = (key: string) => entries.some(({ copies }) => copies.some((copy) => copy[key]));
  return (['plain', 'blocks'] as const).filter((form) => has(form === 'plain' ? 'text' : 'blocks'));
}

function findSpace(entries: Entry[]): Space | undefined {
  for (const entry of entries) {
    const info = asObject(entry.field('collection_info'));
    const space = { uuid: asString(info.uuid), title: asString(info.title), slug: asString(info.slug) };
    if (space.uuid || space.slug) return space;
  }
  return undefined;
}

/** An entry's `updated_us` can move months after its last change, so it is the last resort. */
function lastUpdate(metadata: JsonObject, entries: Entry[]): number | undefined {
  const latest = (timeOf: (entry: Entry) => number | undefined) =>
    entries.reduce((time, entry) => Math.max(time, timeOf(entry) ?? 0), 0) || undefined;
  return (
    parseInstant(metadata.updated_at) ??
    latest((entry) =>
      parseInstant(entry.field('updated_datetime') ?? entry.field('entry_updated_datetime')),
    ) ??
    latest((entry) => fromEpoch(entry.field('updated_us')))
  );
}
