/** The text of a PDF. It is read in a worker, because only that can be stopped when a file never comes to an end. */
import { readFileSync } from 'node:fs';
import type { Worker } from 'node:worker_threads';
import { describeError } from '../base/errors.ts';
import { SECOND } from '../base/time.ts';
import { outcomesFrom, startWorker, type Task } from '../base/worker-pool.ts';
import type { FileText } from './file-text.ts';

const MOST_BYTES = 30e6;
const MOST_CHARACTERS = 2e6;
const MOST_SECONDS = 10;
/** A small file can unpack to gigabytes, outside the heap that a worker's limits cover. */
const MOST_MEMORY = 700e6;
const WATCH_INTERVAL = 50;

/** Kept between files, since loading the parser takes longer than reading most of them. */
let idleWorker: Worker | undefined;

export const pdfTask: Task<undefined, FileText> = {
  name: 'pdf',
  run: (path) =>
    extract(path).catch((error) => ({ text: '', problem: `it cannot be read (${describeError(error)})` })),
};

export async function readPdf(path: string, size: number): Promise<FileText> {
  if (size > MOST_BYTES) return { text: '', problem: `it is larger than ${MOST_BYTES / 1e6} MB` };
  const worker = idleWorker ?? startWorker();
  idleWorker = undefined;
  const limits = watchLimits();
  try {
    const [outcome] = await Promise.race([outcomesFrom(worker, pdfTask, [path], undefined), limits.broken]);
    if (idleWorker) void worker.terminate();
    else idleWorker = worker;
    worker.unref();
    return outcome as FileText;
  } catch (error) {
    await worker.terminate();
    return { text: '', problem: describeError(error) };
  } finally {
    limits.stop();
  }
}

function watchLimits(): { broken: Promise<never>; stop(): void } {
  const deadline = performance.now() + MOST_SECONDS * SECOND;
  const ceiling = process.memoryUsage.rss() + MOST_MEMORY;
  let timer: NodeJS.Timeout;
  const broken = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      if (performance.now() > deadline)
        reject(new Error(`reading it takes more than ${MOST_SECONDS} seconds`));
      if (process.memoryUsage.rss() > ceiling) reject(new Error('reading it takes too much memory'));
    }, WATCH_INTERVAL);
  });
  return { broken, stop: () => clearInterval(timer) };
}

async function extract(path: string): Promise<FileText> {
  const { getDocumentProxy } = await import('unpdf');
  const pdf = await getDocumentProxy(new Uint8Array(readFileSync(path)), { verbosity: 0 });
  try {
    let text = '';
    for (let number = 1; number <= pdf.numPages; number++) {
      if (text.length > MOST_CHARACTERS)
        return { text, problem: `only its first ${number - 1} pages are read` };
      const { items } = await (await pdf.getPage(number)).getTextContent();
      text += `${items.map((item) => ('str' in item ? item.str + (item.hasEOL ? '\n' : '') : '')).join('')}\n\n`;
    }
    return { text };
  } finally {
    await pdf.loadingTask.destroy();
  }
}
