/** Threads made from replies that were saved earlier. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { asNumber, asObject, asObjects, asString, type JsonObject } from '../../base/json.ts';
import { parseInstant } from '../../base/time.ts';
import { formatOf } from '../file-content.ts';
import { seededUuid } from './ids.ts';
import { FIRST_TIME } from './invent-thread.ts';
import { MODES, type Mode, type SpaceSpec, type Turn } from './specs.ts';
import { inventToken, SimulatedThread } from './thread.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const MODE_PRECEDENCE: Mode[] = ['computer', 'council', 'study', 'deep-research'];

/** Reads a JSON file, a folder with `raw_entries.json`, or a tree of either. */
export function readRecordedThreads(path: string): SimulatedThread[] {
  if (statSync(path).isFile()) return [recordedThread(readReply(path))];
  const [plain, blocks] = [join(path, 'raw_entries.json'), join(path, 'raw_blocks.json')];
  if (existsSync(plain))
    return [recordedThread(readReply(plain), existsSync(blocks) ? readReply(blocks) : undefined)];
  return readdirSync(path, { withFileTypes: true })
    .filter((child) => child.isDirectory() || child.name.endsWith('.json'))
    .flatMap((child) => readRecordedThreads(join(path, child.name)))
    .filter((thread) => thread.turns.length > 0);
}

/** A thread recorded in one form only gives that form to both kinds of request. */
export function recordedThread(plain: JsonObject, schematized = plain): SimulatedThread {
  const entries = asObjects(plain.entries).toSorted((a, b) => (createdAt(a) ?? 0) - (createdAt(b) ?? 0));
  const first = entries[0] ?? {};
  const metadata = asObject(plain.thread_metadata);
  const slug = asString(first.thread_url_slug) || idOf(first);
  const uuid = UUID.test(slug) ? slug : idOf(first);
  const times = [metadata.updated_at, ...entries.map((entry) => entry.updated_datetime)];
  const time = Math.max(...times.map((text) => parseInstant(text) ?? 0)) || FIRST_TIME;
  const twins = new Map(asObjects(schematized.entries).map((entry) => [idOf(entry), entry]));
  const sizes = announcedSizes([plain, schematized]);
  const turnOf = (entry: JsonObject): Turn => ({
    id: idOf(entry),
    time: createdAt(entry) ?? time,
    question: asString(entry.query_str),
    preview: '',
    entry: (form) => (form === 'plain' ? entry : (twins.get(idOf(entry)) ?? entry)),
    background: (form) =>
      entry === first ? asObjects((form === 'plain' ? plain : schematized).background_entries) : [],
    file: (path) => padded(path, sizes.get(path)),
  });
  return new SimulatedThread({
    uuid,
    slug,
    contextUuid: asString(first.context_uuid) || seededUuid(`${uuid} context`),
    token: asString(first.read_write_token) || inventToken(uuid),
    title: asString(metadata.title) || asString(first.thread_title) || asString(first.query_str),
    mode:
      MODE_PRECEDENCE.find((mode) => entries.some((entry) => entry.search_mode === MODES[mode].searchMode)) ??
      'search',
    time,
    turns: entries.map(turnOf),
    recordedMetadata: metadata,
  });
}

export function recordedSpace(thread: SimulatedThread): SpaceSpec | undefined {
  const info = thread
    .reply()
    .entries.map((entry) => asObject(entry.collection_info))
    .find(({ uuid }) => uuid);
  if (!info) return undefined;
  const { uuid, slug, title, instructions } = info;
  return {
    uuid: asString(uuid),
    slug: asString(slug),
    title: asString(title),
    instructions: asString(instructions),
  };
}

/** By the path of each link. */
function announcedSizes(value: unknown, sizes = new Map<string, number>()): Map<string, number> {
  const { url, size } = asObject(value);
  if (typeof url === 'string' && typeof size === 'number') sizes.set(URL.parse(url)?.pathname ?? '', size);
  if (typeof value === 'object' && value)
    for (const child of Object.values(value)) announcedSizes(child, sizes);
  return sizes;
}

/** A recording holds no files, so they are invented, in the size that it announces. */
function padded(path: string, size: number | undefined): Buffer | undefined {
  if (size === undefined) return undefined;
  const content = Buffer.alloc(size, ' ');
  Buffer.from(formatOf(path).invent(path)).copy(content);
  return content;
}

function readReply(file: string): JsonObject {
  const saved: unknown = JSON.parse(readFileSync(file, 'utf8'));
  return Array.isArray(saved) ? { entries: saved } : asObject(saved);
}

function idOf(entry: JsonObject): string {
  return asString(entry.backend_uuid) || asString(entry.uuid);
}

function createdAt(entry: JsonObject): number | undefined {
  const microseconds = asNumber(entry.created_us);
  return microseconds === undefined ? parseInstant(entry.entry_created_datetime) : microseconds / 1000;
}
