/** Lists a space's files, and downloads those that are not saved. */

import { spaceFolder } from '../../archive/account/part-places.ts';
import type { LinkedFile } from '../../archive/files/file-saver.ts';
import type { JsonObject } from '../../base/json.ts';
import { asNumber, asString } from '../../base/json.ts';
import { oneLine } from '../../base/text.ts';
import { parseInstant } from '../../base/time.ts';
import { rowsOf } from '../../perplexity/part-items.ts';
import { fetchSpaceFileLink, listSpaceFiles } from '../../perplexity/space-files.ts';
import { saveListedFiles } from './listed-files.ts';
import type { PartReader } from './part-reader.ts';
import { spaceOf, storeReplies } from './stored-parts.ts';

export const readSpaceFiles: PartReader = async (job, part, { tally }) => {
  const { service } = job.session;
  const space = spaceOf(part);
  const { replies, error } = await storeReplies(job, part, listSpaceFiles(service, space.uuid));
  if (replies.length === 0) throw error;
  const files = rowsOf(replies, 'files')
    .filter(({ file_uuid }) => file_uuid)
    .map(toFile);
  await saveListedFiles(
    job,
    tally,
    {
      folder: spaceFolder(job.archive, space),
      place: `the space "${oneLine(space.title)}"`,
      files,
      isWhole: !error,
    },
    {
      hasStaleLinks: true,
      renew: ({ id, content }) => fetchSpaceFileLink(service, space.uuid, id, content.url),
    },
  );
  if (error) throw error;
};

function toFile(row: JsonObject): LinkedFile {
  const id = asString(row.file_uuid);
  return {
    id,
    family: id,
    version: 1,
    type: 'SPACE_FILE',
    assetUuid: undefined,
    extensionHint: undefined,
    name: asString(row.filename) || 'file',
    createdAt: parseInstant(row.time_created),
    size: asNumber(row.file_size),
    content: { kind: 'link', url: asString(row.file_s3_url) },
  };
}
