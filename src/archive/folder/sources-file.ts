/** `sources.json` has no room for a seal, so an edit of it shows against a hash in the thread's record. */
import { shortHash } from '../../base/hash.ts';
import { asObject, asObjects, type JsonObject, tryParseJson } from '../../base/json.ts';
import { toJson } from '../layout.ts';
import type { Difference } from '../store/compare.ts';

const OWN_KEYS = ['count', 'sources'];
const OWN_SOURCE_KEYS = ['name', 'url', 'snippet', 'timestamp'];

/** The same difference with the user's own keys carried over; undefined when they are all that differs. */
export function withUsersKeys(
  difference: Difference,
  writtenHash: string | undefined,
): Difference | undefined {
  const { existing, content } = difference;
  if (!existing || content === undefined) return difference;
  const old = asObject(tryParseJson(existing.toString().trim()));
  const oldSources = asObjects(old.sources);
  const own = toJson({
    count: old.count,
    sources: oldSources.map((source) => pick(source, OWN_SOURCE_KEYS)),
  });
  if (own === content) return undefined;

  const fresh = asObject(JSON.parse(content));
  const byUrl = new Map(oldSources.map((source) => [source.url || source.name, source]));
  const sources = asObjects(fresh.sources).map((source) => ({
    ...source,
    ...omit(byUrl.get(source.url || source.name) ?? {}, OWN_SOURCE_KEYS),
  }));
  const isEdited = writtenHash ? shortHash(own) !== writtenHash : !Array.isArray(old.sources);
  return {
    ...difference,
    content: toJson({ ...fresh, sources, ...omit(old, OWN_KEYS) }),
    found: isEdited ? 'edited' : 'ours',
    isOnlyEdited: isEdited && Array.isArray(old.sources) && shortHash(content) === writtenHash,
  };
}

function pick(object: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(keys.map((key) => [key, object[key]]));
}

function omit(object: JsonObject, keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
