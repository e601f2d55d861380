/** Skills, each with the text of its file. The text goes into the raw replies, so that it has versions too. */
import { buffer as readAll } from 'node:stream/consumers';
import type { Part } from '../../archive/account/part-records.ts';
import { decodeUtf8 } from '../../base/files.ts';
import { asString, type JsonObject } from '../../base/json.ts';
import { oneLine } from '../../base/text.ts';
import { BadReplyError, DownloadError } from '../../net/errors.ts';
import { withinLimit } from '../../net/size-limit.ts';
import { rowsOf } from '../../perplexity/part-items.ts';
import { fetchSkill, listSkills } from '../../perplexity/skills.ts';
import type { OnlineJob } from '../job.ts';

const MAX_SKILL_MEGABYTES = 5;
const WEB_PAGE = /^\s*<(?:!doctype|html|\?xml)/i;
/** So many skills without a single text say that the endpoint is at fault, and not those skills. */
const STRIKES = 3;

export async function* fetchSkills(job: OnlineJob, { space }: Part): AsyncGenerator<JsonObject> {
  const pages: JsonObject[] = [];
  let brokeOff: BadReplyError | undefined;
  try {
    for await (const page of listSkills(job.session.service, space?.uuid)) {
      pages.push(page);
      yield page;
    }
  } catch (error) {
    if (!(error instanceof BadReplyError)) throw error;
    brokeOff = error;
  }
  const problems: Error[] = [];
  const skills = rowsOf(pages, 'skills').filter(({ id }) => asString(id));
  for (const [position, { id, name }] of skills.entries()) {
    if (position === STRIKES && problems.length === STRIKES) break;
    try {
      yield await fetchWithText(job, asString(id));
    } catch (error) {
      if (!(error instanceof BadReplyError || error instanceof DownloadError)) throw error;
      const mayPass = error instanceof DownloadError && ['failed', 'resting'].includes(error.kind);
      const message = `the skill "${oneLine(asString(name))}": ${error.message}`;
      problems.push(mayPass ? new DownloadError('failed', message) : new BadReplyError(message));
    }
  }
  const gravest = problems.find((problem) => problem instanceof DownloadError) ?? brokeOff ?? problems[0];
  if (gravest) throw gravest;
}

async function fetchWithText({ session }: OnlineJob, id: string): Promise<JsonObject> {
  const { reply, link } = await fetchSkill(session.service, id);
  const tooLarge = () => new DownloadError('refused', `its file is over ${MAX_SKILL_MEGABYTES} MB`);
  const bytes = await session.downloader.downloadPaced(link, (body) =>
    readAll(withinLimit({ headers: new Headers(), body }, MAX_SKILL_MEGABYTES * 1e6, tooLarge)),
  );
  const text = decodeUtf8(bytes);
  if (text === undefined) throw new DownloadError('refused', 'its file is not text');
  if (!text || WEB_PAGE.test(text)) throw new DownloadError('failed', 'what came is not its file');
  return { ...reply, skill_md: text };
}
