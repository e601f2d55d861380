/** The files that were uploaded to a space. */
import { asObject, asString, type JsonObject } from '../base/json.ts';
import { BadReplyError, isRefusal } from '../net/errors.ts';
import { byOffset, readListPage } from './part-paging.ts';
import type { Service } from './service.ts';

const PAGE_SIZE = 100;

export function listSpaceFiles(service: Service, spaceUuid: string): AsyncGenerator<JsonObject> {
  const body = {
    ...repositoryOf(spaceUuid),
    limit: PAGE_SIZE,
    search_term: '',
    file_states_in_filter: ['COMPLETE'],
  };
  const read = (json: unknown) => readListPage(json, 'files', (row) => asString(row.file_uuid));
  return byOffset(
    (offset) => service.json({ path: '/rest/file-repository/list-files', body: { ...body, offset } }, read),
    { limit: PAGE_SIZE, totalKey: 'num_total_files' },
  );
}

/** A link that downloads a listed file. Two ways to ask are known, and either may be retired. */
export async function fetchSpaceFileLink(service: Service, spaceUuid: string, id: string, url: string) {
  const ask = (name: string, body: JsonObject) =>
    service.json({ path: `/rest/file-repository/${name}`, body }, readLink);
  const askById = () => ask('download-file', { file_uuid: id, ...repositoryOf(spaceUuid) });
  try {
    return await (url ? ask('download', { file_url: url }) : askById());
  } catch (error) {
    if (!url || !isRefusal(error)) throw error;
    return askById();
  }
}

export function readLink(json: unknown): string {
  const link = asString(asObject(json).file_url);
  if (!link) throw new BadReplyError('the reply has no link');
  return link;
}

function repositoryOf(spaceUuid: string) {
  return { file_repository_info: { file_repository_type: 'COLLECTION', owner_id: spaceUuid } };
}
