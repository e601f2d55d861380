/** The sources of the chosen threads, as a bibliography. */
import type { Task } from '../../base/worker-pool.ts';
import { writeBibtex } from '../../render/bibliography/bibtex.ts';
import { citationsOf } from '../../render/bibliography/citations.ts';
import { writeCslJson } from '../../render/bibliography/csl-json.ts';
import { writeCsv } from '../../render/bibliography/csv.ts';
import {
  type BibliographyItem,
  bibliographyItems,
  type CitingThread,
} from '../../render/bibliography/items.ts';
import { writeRis } from '../../render/bibliography/ris.ts';
import type { ThreadSummary } from '../../search/model.ts';
import type { Failure, OfflineJob } from '../job.ts';
import type { SourceFormat, SourceOptions } from './options.ts';
import { type Outcome, readThreads, withThread } from './read-threads.ts';

export interface Bibliography {
  sources: BibliographyItem[];
  /** The same in the format that was asked for. */
  text: string;
  threads: number;
  failures: Failure[];
}

const WRITERS: Record<SourceFormat, (items: BibliographyItem[]) => string> = {
  csv: writeCsv,
  bibtex: writeBibtex,
  ris: writeRis,
  'csl-json': writeCslJson,
};

export const citeTask: Task<string, Outcome<CitingThread>> = {
  name: 'cite',
  run: (folder, root) =>
    withThread(root, folder, (input) => ({
      uuid: input.thread.uuid,
      title: input.title,
      citations: citationsOf(input),
    })),
};

export async function listSources(
  job: OfflineJob,
  chosen: ThreadSummary[],
  { format = 'csv', cited = false }: SourceOptions,
): Promise<Bibliography> {
  const { values, failures } = await readThreads(job, chosen, citeTask, job.archive.root);
  const sources = bibliographyItems(values, cited);
  return { sources, text: WRITERS[format](sources), threads: values.length, failures };
}
