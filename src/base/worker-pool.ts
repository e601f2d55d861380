import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parentPort, Worker } from 'node:worker_threads';
import { tuneForWorkers } from './engine.ts';

/** Each worker has a heap of its own, so more of them would cost more memory than they save time. */
const MAX_WORKERS = 4;
/** Node 20's default. Node 24 would give each worker four times as much, to no gain. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 48 };
/** For fewer threads than this, starting the workers takes longer than they save. */
export const WORTH_WORKERS = 400;

/** A `*-worker.ts` file that calls `serveTasks`. The build puts it beside every other chunk. */
export type WorkerName = `${string}-worker`;

/** Spreads work that keeps a core busy over the cores. Tasks and results must survive `structuredClone`. */
export class WorkerPool<Task, Result> {
  readonly #workers: Worker[];

  constructor(name: WorkerName) {
    tuneForWorkers();
    const size = Math.min(availableParallelism(), MAX_WORKERS);
    this.#workers = Array.from({ length: size }, () => startWorker(name));
  }

  /** Hands each result to `onResult` as it arrives. If that throws, no further task is started. */
  async run(tasks: Task[], onResult: (result: Result) => void): Promise<void> {
    const waiting = tasks.toReversed();
    const drain = async (worker: Worker) => {
      try {
        for (let task = waiting.pop(); task !== undefined; task = waiting.pop()) {
          onResult(await resultFrom(worker, task));
        }
      } finally {
        waiting.length = 0;
      }
    };
    // Callers hold locks for the workers, so none may still be busy when this returns.
    const outcomes = await Promise.allSettled(this.#workers.map(drain));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }
}

/** Runs one task beside the main thread, in a worker of its own. */
export async function runInWorker<Task, Result>(name: WorkerName, task: Task): Promise<Result> {
  const worker = startWorker(name);
  try {
    return await resultFrom(worker, task);
  } finally {
    void worker.terminate();
  }
}

export function serveTasks<Task, Result>(work: (task: Task) => Result): void {
  parentPort?.on('message', async (task: Task) => parentPort?.postMessage(await work(task)));
}

export function inChunks<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

function startWorker(name: WorkerName): Worker {
  return new Worker(join(import.meta.dirname, `${name}.js`), { resourceLimits: WORKER_LIMITS });
}

async function resultFrom<Result>(worker: Worker, task: unknown): Promise<Result> {
  worker.postMessage(task);
  const [result] = await once(worker, 'message');
  return result;
}
