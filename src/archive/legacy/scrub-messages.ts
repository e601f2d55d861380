/** Takes logins out of the messages that earlier versions stored in an archive. */
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listNames, readJson, writeAtomically } from '../../base/files.ts';
import { withoutLoginSecrets } from '../../base/secrets.ts';
import { INDEX, toJson } from '../layout.ts';

/** A file that holds no secret is not touched. The caller holds the index's lock. */
export function scrubStoredMessages(root: string): void {
  const index = join(root, INDEX);
  for (const path of filesIn(index, /^sync_.*\.json$/)) scrubRecord(path);
  for (const path of [...filesIn(index, /^cron_.*\.log$/), ...filesIn(join(index, 'logs'))]) scrubText(path);
}

function filesIn(folder: string, pattern = /./): string[] {
  return listNames(folder)
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name))
    .filter((path) => lstatSync(path).isFile());
}

function scrubRecord(path: string): void {
  const record = readJson(path);
  if (record === undefined) {
    scrubText(path);
    return;
  }
  const before = JSON.stringify(record);
  const after = JSON.stringify(record, (_, value) =>
    typeof value === 'string' ? withoutLoginSecrets(value) : value,
  );
  if (after !== before) writeAtomically(path, toJson(JSON.parse(after)));
}

/** In place, since this very run may be appending to the file. Latin-1 keeps every other byte as it is. */
function scrubText(path: string): void {
  const before = readFileSync(path, 'latin1');
  const after = withoutLoginSecrets(before);
  if (after !== before) writeFileSync(path, after, 'latin1');
}
