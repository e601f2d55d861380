/** Copies a thread's replies with their structure intact, and all that is not on the allow-list replaced. */
import { isObject, type JsonObject, MAX_NESTING, tryParseJson } from '../../../base/json.ts';
import { threadIdFromSlug } from '../../../perplexity/urls.ts';
import type { Thread } from '../../../thread/model.ts';
import { holdsConstants, isKnownConstant, isKnownField } from './allow-list.ts';
import { outlineAnswers } from './outline.ts';
import { Placeholders } from './placeholders.ts';
import { Timeline } from './timeline.ts';

/** Where a value stands. The items of a list stand where the list does. */
interface Place {
  key: string;
  parentKey: string;
  depth: number;
  /** Inside what the user or a model wrote, where even a key that we know is content. */
  isContent: boolean;
}

const TOP: Place = { key: '', parentKey: '', depth: 0, isContent: false };
/** Objects whose keys are chosen by the user or a model. */
const CONTENT_KEYS = new Set(['tool_args', 'rows']);
/** The only keys in a table's rows that are the service's. */
const TABLE_KEYS = new Set(['cells', 'value']);

export interface Anonymized {
  replies: JsonObject;
  /** The keys and types that were replaced because we do not know them, by their placeholders. */
  unknownNames: Record<string, string>;
}

/** `thread` is what the parser makes of the replies. It only tells which brackets are citations. */
export function anonymize(replies: JsonObject, thread: Thread): Anonymized {
  const placeholders = new Placeholders(outlineAnswers(thread));
  // A first pass learns the thread's times and hosts, all of which must be known before one is replaced.
  const survey = new Timeline();
  new Anonymizer(placeholders, survey).copyEach(replies);
  return {
    replies: new Anonymizer(placeholders, new Timeline(survey.seen)).copyEach(replies),
    unknownNames: Object.fromEntries(placeholders.unknownNames),
  };
}

class Anonymizer {
  constructor(
    private readonly placeholders: Placeholders,
    private readonly timeline: Timeline,
  ) {}

  copyEach(replies: JsonObject): JsonObject {
    return Object.fromEntries(Object.entries(replies).map(([form, reply]) => [form, this.#copy(reply, TOP)]));
  }

  #copy(value: unknown, place: Place): unknown {
    if (typeof value === 'string') return this.#string(value, place);
    if (typeof value === 'number') return this.#known(value, place) ?? this.placeholders.number(value);
    if (typeof value !== 'object' || value === null) return value;
    if (place.depth >= MAX_NESTING - 1) return null;
    const inside = { ...place, depth: place.depth + 1 };
    if (isObject(value)) return this.#object(value, inside);
    return joinChunks(Object.values(value), place).map((item) => this.#copy(item, inside));
  }

  #object(object: JsonObject, place: Place): JsonObject {
    const fields = Object.entries(object).map(([key, value]) => {
      const isContent = place.isContent || CONTENT_KEYS.has(key);
      const inside = { key, parentKey: place.key, depth: place.depth, isContent };
      return [this.#key(key, place), this.#copy(value, inside)];
    });
    return Object.fromEntries(fields);
  }

  #key(key: string, place: Place): string {
    if (place.isContent) {
      const isTableKey =
        TABLE_KEYS.has(key) && (place.key === 'rows' ? key === 'cells' : place.key !== 'cells');
      return isTableKey ? key : this.placeholders.text(key);
    }
    const isKnown = place.key === 'model_states' ? isKnownConstant('model_id', key) : isKnownField(key);
    return isKnown ? key : this.placeholders.name(key);
  }

  #string(text: string, place: Place): unknown {
    const nested = /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;
    const isServiceJson = holdsServiceJson(place);
    // An answer may be nothing but `[1]`.
    if (nested !== undefined && (isServiceJson || text.includes('{')))
      return JSON.stringify(this.#copy(nested, { ...place, isContent: !isServiceJson }));
    // JSON that is cut short is shown as such, and not as an answer.
    if (isServiceJson && /^\s*(?:\[\s*)?\{/.test(text)) return `{${this.placeholders.text(text)}`;
    const known = this.#known(text, place);
    if (known !== undefined) return known;
    if (place.key === 'thread_url_slug') return this.placeholders.text(threadIdFromSlug(text) ?? text);
    return !place.isContent && holdsConstants(place.key)
      ? this.placeholders.name(text)
      : this.placeholders.text(text);
  }

  /** A constant as it is, or the invented time for a time. */
  #known(value: string | number, { key, isContent }: Place): string | number | undefined {
    if (isContent) return undefined;
    return isKnownConstant(key, String(value)) ? value : this.timeline.replace(key, value);
  }
}

/** An entry's steps, the answer in a step, and a Page's details come as JSON in a string. */
function holdsServiceJson({ key, parentKey, isContent }: Place): boolean {
  if (isContent) return false;
  if (key === 'text') return parentKey.endsWith('entries');
  return key === 'article_info' || (key === 'answer' && parentKey.endsWith('content'));
}

/** Chunks are cut anywhere, so the first takes the whole text and gets the same replacement as its other copies. */
function joinChunks(items: unknown[], { key }: Place): unknown[] {
  const areChunks = key.endsWith('chunks') && items.every((item) => typeof item === 'string');
  return areChunks ? items.map((_, index) => (index === 0 ? items.join('') : '')) : items;
}
