/** `doctor --sample`: one thread's replies in a file that can be published. The archive is only read. */
import { dirname, resolve } from 'node:path';
import { readRaw } from '../../../archive/folder/stored-thread.ts';
import { isPartialImport, readThreadRecord } from '../../../archive/folder/thread-record.ts';
import { DamagedThreadError } from '../../../archive/folder/thread-replies.ts';
import { PplxError, UsageError } from '../../../base/errors.ts';
import { namesFile, writeAtomically } from '../../../base/files.ts';
import { expandHome } from '../../../base/user-folders.ts';
import { BadReplyError } from '../../../net/errors.ts';
import type { Mode } from '../../../thread/model.ts';
import { parseThread } from '../../../thread/parse.ts';
import { SAMPLE_MARK } from '../../../thread/raw/exports.ts';
import type { RawThread } from '../../../thread/raw/replies.ts';
import { explainThreadError } from '../../fetch/request-failures.ts';
import { type FetchedThread, visitPage, visitThread } from '../../fetch/visit.ts';
import type { OfflineJob, OnlineJob } from '../../job.ts';
import { checkWritable } from '../checks.ts';
import { anonymize } from './anonymize.ts';

export interface SampleOrder {
  uuid: string;
  isPage: boolean;
  to: string;
  force: boolean;
  /** Of pplx-export. */
  version: string;
}

/** As `--json` prints it. */
export interface WrittenSample {
  path: string;
  from: 'archive' | 'service';
  mode: Mode;
  turns: number;
  /** Why the service's replies were not taken for a whole thread. The file then has them as they came. */
  problem: string | null;
  unknown_names: Record<string, string>;
}

interface Original {
  raw: RawThread;
  rejected?: { replies: unknown[]; reason: string };
}

export async function writeSample(job: OfflineJob, order: SampleOrder): Promise<WrittenSample> {
  const path = resolve(expandHome(order.to));
  checkDestination(path, order.force);
  const folder = job.catalog.folderOf(order.uuid);
  const { raw, rejected }: Original = folder
    ? { raw: readArchived(folder, order.uuid) }
    : await job.signIn((online) => fetchReplies(online, order));
  const thread = parseThread(raw);
  const { replies, unknownNames } = anonymize({ ...raw, rejected: rejected?.replies }, thread);
  // Waiting for the service can take minutes.
  checkDestination(path, order.force);
  const file = { [SAMPLE_MARK]: order.version, ...replies };
  writeAtomically(path, `${JSON.stringify(file, null, 1)}\n`, { unlocked: true });
  return {
    path,
    from: folder ? 'archive' : 'service',
    mode: thread.mode,
    turns: thread.turns.length,
    problem: rejected?.reason ?? null,
    unknown_names: unknownNames,
  };
}

function checkDestination(path: string, force: boolean): void {
  if (!namesFile(dirname(path))) throw new PplxError(`There is no folder ${dirname(path)}.`);
  checkWritable(dirname(path));
  if (namesFile(`${path}/.`)) throw new UsageError(`${path} is a folder. Name a file, such as sample.json.`);
  if (namesFile(path) && !force)
    throw new UsageError(`${path} exists already. Choose another name, or replace it with --force.`);
}

function readArchived(folder: string, uuid: string): RawThread {
  const record = readThreadRecord(folder);
  if (record && isPartialImport(record))
    throw new PplxError(
      `Thread ${uuid} was imported from a file without Perplexity's raw replies, so there are none to write. ` +
        'If it is still in your account, run `pplx-export sync` first.',
    );
  try {
    return readRaw(folder);
  } catch (error) {
    if (!(error instanceof DamagedThreadError)) throw error;
    throw new PplxError(`In ${folder}, ${error.message}. \`pplx-export export ${uuid}\` fetches it again.`);
  }
}

/** Replies that we reject are those most worth reporting, so they are kept as they came. */
async function fetchReplies({ session }: OnlineJob, { uuid, isPage }: SampleOrder): Promise<Original> {
  const { service } = session;
  const replies: unknown[] = [];
  let firstHalf: RawThread = {};
  service.client.onReply = ({ pathname }, json) => {
    if (pathname.endsWith(uuid)) replies.push(json);
  };
  const onHalf = async ({ raw }: FetchedThread) => {
    firstHalf = raw;
  };
  try {
    return await (isPage ? visitPage(service, uuid) : visitThread(service, uuid, { onHalf }));
  } catch (error) {
    // An error with a status is a failed request, which says nothing about the form of the replies.
    if (error instanceof BadReplyError && error.status === undefined && replies.length > 0)
      return { raw: firstHalf, rejected: { replies, reason: error.message } };
    throw explainThreadError(error, uuid, isPage ? 'Page' : 'thread');
  }
}
