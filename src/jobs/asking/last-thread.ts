/** The thread of each account's last question from this machine, for `--continue last`. */
import { join } from 'node:path';
import { describeError } from '../../base/errors.ts';
import { readJson, writeAtomically } from '../../base/files.ts';
import { shortHash } from '../../base/hash.ts';
import { asObject, asString } from '../../base/json.ts';
import { stateFolderFor } from '../../perplexity/target.ts';
import { type OnlineJob, warn } from '../job.ts';

interface LastThread {
  uuid: string;
  incognito: boolean;
}

export function readLastThread(job: OnlineJob): LastThread | undefined {
  const { uuid, incognito } = asObject(readJson(notePath(job)));
  return asString(uuid) ? { uuid: asString(uuid), incognito: incognito === true } : undefined;
}

/** Never throws, since the question is out and its answer must not be lost. */
export function noteLastThread(job: OnlineJob, thread: LastThread): void {
  try {
    writeAtomically(notePath(job), JSON.stringify(thread), { unlocked: true });
  } catch (error) {
    warn(job, `\`--continue last\` will not find this thread (${describeError(error)}).`);
  }
}

function notePath({ target, archive, session }: OnlineJob): string {
  const folder = stateFolderFor(target(), archive.stateFolder);
  return join(folder, 'last-threads', `${shortHash(session.account.userId)}.json`);
}
