/** Attaching files: the places that the service names, the host that takes them, and their processing. */
import { randomUUID } from 'node:crypto';
import { asArray, asObject, asString } from '../../base/json.ts';
import { json, type LoggedRequest, type Reply } from '../exchange.ts';
import type { Files } from '../files.ts';
import { streamReply, streamText } from './answer-stream.ts';
import type { Call } from './call.ts';

export function createUploadUrls({ request, files }: Call): Reply {
  const results = Object.entries(asObject(request.body.files)).map(([id, file]) => {
    const key = `attachments/${randomUUID()}/${asString(asObject(file).filename)}`;
    const path = key.split('/').map(encodeURIComponent).join('/');
    const place = {
      s3_bucket_url: `${files.origin}/`,
      s3_object_url: `https://uploads.example.com/${path.replaceAll(')', '%29')}`,
      fields: { key, policy: 'simsignature' },
    };
    return [id, place];
  });
  return json({ results: Object.fromEntries(results) });
}

/** Like the real host, it wants to be told the length, and the file to come last. */
export function receiveUpload(files: Files, { body, headers }: LoggedRequest): Reply {
  const { key, policy, file } = body;
  const isWhole = headers['content-length'] && policy && Object.keys(body).at(-1) === 'file';
  if (!isWhole || !(file instanceof Uint8Array)) return { status: 400, headers: {}, body: '' };
  files.set(asString(key), file);
  return { status: 204, headers: {}, body: '' };
}

export function processUploads({ request, signal }: Call): Reply {
  const events = asArray(request.body.file_uuids).map((id) => ({ file_uuid: id, success: true }));
  return streamReply(streamText(events), {}, signal);
}
