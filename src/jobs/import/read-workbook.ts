/** Finds the threads and memories in the workbook of the official export. */
import type { JsonObject } from '../../base/json.ts';
import { renderMemories } from '../../render/imported-records.ts';
import { readWorkbook } from '../../thread/imports/workbook.ts';
import { type Find, originalIn } from './finds.ts';

/** Empty for any other workbook. The export's own is known by its sheets, or else by its name. */
export async function findsInWorkbook(bytes: Buffer, path: string): Promise<Find[]> {
  const { conversations, memories } = await readWorkbook(bytes);
  if (conversations.length + memories.length === 0 && !/user[-_]data[^\\/]*$/i.test(path)) return [];

  const threads = new Map<unknown, JsonObject[]>();
  for (const row of conversations) threads.set(row.UUID ?? row, [...(threads.get(row.UUID) ?? []), row]);
  const inOrder = (left: JsonObject, right: JsonObject) =>
    String(left.CREATED).localeCompare(String(right.CREATED), 'en');
  return [
    {
      kind: 'record',
      record: { kind: 'workbook', bytes, page: renderMemories(memories) },
      memories: memories.length,
    },
    ...[...threads.values()].flatMap((rows) =>
      originalIn(Buffer.from(JSON.stringify({ workbook_rows: rows.sort(inOrder) }))),
    ),
  ];
}
