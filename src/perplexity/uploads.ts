/** Attaching files to a question: the service names a place for each, and reads them once they are there. */
import { randomUUID } from 'node:crypto';
import { asObject, asString, isObject, type JsonObject } from '../base/json.ts';
import { oneLine } from '../base/text.ts';
import { MINUTE } from '../base/time.ts';
import { BadReplyError, isNotFound } from '../net/errors.ts';
import { listen } from './ask.ts';
import type { Attachment } from './attachments.ts';
import type { Service } from './service.ts';

const PROCESSING_TIMEOUT = 5 * MINUTE;

/** Where one file is to be sent, and how. */
export interface UploadSlot extends Attachment {
  host: string;
  form: FormData;
  /** The file's address once it is there. */
  url: string;
  /** The service's id for it, where its key has one. */
  id: string | undefined;
}

/** Fails unless every file is given a place. */
export function requestSlots(service: Service, attachments: Attachment[]): Promise<UploadSlot[]> {
  const keyed = attachments.map((attachment) => [randomUUID(), attachment] as const);
  const files = Object.fromEntries(keyed.map(([key, attachment]) => [key, announce(attachment)]));
  return service.json({ path: '/rest/uploads/batch_create_upload_urls', body: { files } }, (json) => {
    const results = asObject(asObject(json).results);
    return keyed.map(([key, attachment]) => readSlot(attachment, asObject(results[key])));
  });
}

/** What a question calls the file. The host of pictures tells that in its `reply`, with a signature to take out. */
export function attachmentUrl({ url }: UploadSlot, reply: unknown): string {
  const told = url.includes('image/upload') && asString(asObject(reply).secure_url);
  return told ? told.replace(/\/s--[^/]*--\/v\d+\//, '/') : url;
}

/** Fails when the service says that it cannot read a file. Some clients skip this step, so silence is no failure. */
export async function awaitProcessing(service: Service, slots: UploadSlot[]): Promise<void> {
  const ids = slots.flatMap(({ id }) => id ?? []);
  if (ids.length === 0) return;
  const read = async (events: AsyncIterable<JsonObject[]>) => {
    const waiting = new Map(slots.flatMap(({ id, name }) => (id ? [[id, name]] : [])));
    for await (const group of events) {
      for (const { file_uuid, success } of group) {
        const name = waiting.get(asString(file_uuid));
        if (name && success === false) throw new BadReplyError(`Perplexity cannot read ${oneLine(name)}`);
        if (success) waiting.delete(asString(file_uuid));
      }
      if (waiting.size === 0) return;
    }
  };
  const path = '/rest/sse/attachment_processing/subscribe';
  const call = { path, body: { file_uuids: ids }, waitingFor: 'Perplexity to read the files' };
  await listen(service, call, { timeout: PROCESSING_TIMEOUT, read }).catch((error) => {
    if (!isNotFound(error)) throw error;
  });
}

function announce({ name, content }: Attachment): JsonObject {
  return {
    filename: name,
    content_type: content.type,
    file_size: content.size,
    source: 'default',
    force_image: false,
    skip_parsing: false,
  };
}

function readSlot({ name, content }: Attachment, result: JsonObject): UploadSlot {
  const { fields, rate_limited, error } = result;
  const [host, url] = [asString(result.s3_bucket_url), asString(result.s3_object_url)];
  if (rate_limited || error || !isObject(fields) || !host || !url) {
    const cause = rate_limited ? 'the account has used up its uploads' : oneLine(asString(error), 200);
    throw new BadReplyError(`Perplexity does not take ${oneLine(name)}${cause && `: ${cause}`}`);
  }
  const form = new FormData();
  for (const [field, value] of Object.entries(fields)) form.append(field, String(value));
  // The host ignores whatever follows the file.
  form.append('file', content, name);
  const id = /([\da-f]{8}-[\da-f-]{27})\/[^/]*$/.exec(asString(fields.key))?.[1];
  return { name, content, host, form, url, id };
}
