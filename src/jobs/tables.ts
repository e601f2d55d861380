import type { IndexTable } from '../archive/account/index-table.ts';
import type { JsonObject } from '../base/json.ts';
import { type OfflineJob, warn } from './job.ts';

/** A damaged table reads as empty, with a warning. */
export function readTable<Row extends JsonObject>(job: OfflineJob, table: IndexTable<Row>): Map<string, Row> {
  if (table.isDamaged())
    warn(job, `${table.path} is damaged. It is kept as *.corrupt-* when its content is fetched again.`);
  return table.read();
}
