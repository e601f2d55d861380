/** Takes the secrets out of a thread once, so that nothing that shows one has to. */
import { asObject, isObject, type JsonObject, nestsTooDeeply, tryParseJson } from '../base/json.ts';
import { withoutSignatures } from '../base/signatures.ts';
import type { Answer, Thread } from './model.ts';
import { withoutSecrets } from './raw/replies.ts';

/** A text without link signatures and tokens. */
export function redacted(text: string): string {
  return withoutSignatures(text.includes('read_write_token') ? withoutSecrets(text) : text);
}

/** In place. It visits every text rather than a list of fields, so that a new field cannot be forgotten. */
export function redactThread(thread: Thread): Thread {
  redactWithin(thread);
  return thread;
}

function redactWithin(holder: unknown): void {
  if (Array.isArray(holder)) {
    for (let index = 0; index < holder.length; index++) holder[index] = redactValue(holder[index]);
  } else if (isObject(holder) && !isFileBody(holder)) {
    if (isAnswer(holder)) moveImages(holder);
    for (const key in holder) {
      const value = holder[key];
      const clean = key === 'details' ? redactedCopy(value) : redactValue(value);
      if (clean !== value) holder[key] = clean;
    }
  }
}

function redactValue(value: unknown): unknown {
  if (typeof value === 'string') return redacted(value);
  if (typeof value === 'object') redactWithin(value);
  return value;
}

/** The link to download, or the text to save byte for byte. */
function isFileBody({ kind }: JsonObject): boolean {
  return kind === 'link' || kind === 'inline';
}

function isAnswer(value: object): value is Answer {
  return 'isLastMessage' in value;
}

/** Pictures are placed by offset, and the text before them may be about to shrink. */
function moveImages({ text, images }: Answer): void {
  let [read, written] = [0, 0];
  for (const placed of images) {
    written += redacted(text.slice(read, placed.offset)).length;
    read = placed.offset;
    placed.offset = written;
  }
}

/** A variant's details are parts of the raw reply, which must stay as it came. */
function redactedCopy(details: unknown): JsonObject {
  return nestsTooDeeply(details) ? {} : asObject(tryParseJson(redacted(JSON.stringify(details))));
}
