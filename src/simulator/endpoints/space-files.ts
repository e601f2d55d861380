import { asObject } from '../../base/json.ts';
import { seededUuid } from '../content/ids.ts';
import type { Space } from '../content/specs.ts';
import { json, type Reply, refusal } from '../exchange.ts';
import type { Call } from './call.ts';
import { MADE_AT, pageOf } from './personal.ts';
import { spaceWithId, visibleSpaces } from './spaces.ts';

export function listSpaceFiles(call: Call): Reply {
  const { file_repository_info, offset, limit } = call.request.body;
  const space = spaceWithId(call, asObject(file_repository_info).owner_id);
  if (!space) return refusal(403, 'COLLECTION_ACCESS_NOT_ALLOWED');
  const files = filesOf(space);
  const { rows } = pageOf(call, files, offset, limit);
  return json({ files: rows.map(({ row }) => row), num_total_files: files.length });
}

/** Answers both forms of the request: by the file's address, and by its id. */
export function linkToSpaceFile(call: Call): Reply {
  const { file_url, file_uuid } = call.request.body;
  const file = visibleSpaces(call)
    .flatMap(filesOf)
    .find(({ row }) => row.file_s3_url === file_url || row.file_uuid === file_uuid);
  return file ? json({ file_url: call.files.offer(file.path, file.content) }) : refusal(404, 'NOT_FOUND');
}

/** The address in a row is not signed, so it opens nothing. */
function filesOf({ uuid, account, files = [] }: Space) {
  return files.map(({ name, content }) => {
    const id = seededUuid(`file ${uuid} ${name} ${content}`);
    const path = `spaces/${id}`;
    const row = {
      file_uuid: id,
      filename: name,
      file_size: Buffer.byteLength(content),
      file_s3_url: `https://uploads.example.com/${path}`,
      uploaded_by: account,
      time_created: MADE_AT,
    };
    return { row, path, content };
  });
}
