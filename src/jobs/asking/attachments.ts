/** The files that go with a question: uploaded, and kept with the archived thread. */
import type { FileSaver } from '../../archive/files/file-saver.ts';
import type { StoredThread } from '../../archive/folder/stored-thread.ts';
import type { Written } from '../../archive/folder/write-thread.ts';
import { PplxError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { DOWNLOAD_GAP } from '../../net/rules.ts';
import { postForm } from '../../net/upload.ts';
import { type Attachment, openAttachment } from '../../perplexity/attachments.ts';
import { attachmentUrl, awaitProcessing, requestSlots } from '../../perplexity/uploads.ts';
import { type OnlineJob, warn } from '../job.ts';

export interface Upload extends Attachment {
  url: string;
}

/** Throws unless every file has arrived. */
export async function uploadFiles(job: OnlineJob, paths: string[]): Promise<Upload[]> {
  if (paths.length === 0) return [];
  const { clock, signal, report } = job;
  const { service } = job.session;
  const options = { clock, signal, report, simulated: job.target().simulated };
  const slots = await requestSlots(service, await Promise.all(paths.map(openAttachment)));
  const uploads: Upload[] = [];
  for (const slot of slots) {
    const { name, content } = slot;
    if (uploads.length > 0) await clock.sleep(clock.scaled(DOWNLOAD_GAP), signal);
    report({ type: 'activity', text: `Uploading ${oneLine(name)}` });
    const reply = await postForm(slot.host, slot.form, options).catch((error) => {
      if (!hasChanged(error)) throw error;
      throw new PplxError(`The question was not sent: ${oneLine(name)} changed while it was being attached.`);
    });
    uploads.push({ name, content, url: attachmentUrl(slot, reply) });
  }
  await awaitProcessing(service, slots);
  return uploads;
}

function hasChanged(error: unknown): boolean {
  return error instanceof Error && error.name === 'NotReadableError';
}

/** Archiving a thread downloads its attachments. Where that has failed, the file that was sent takes its place. */
export async function keepUploads(job: OnlineJob, written: Written, uploads: Upload[]): Promise<Written> {
  for (const { name } of uploads.filter((upload) => !fileOf(written.stored, upload)))
    warn(job, `The thread does not list ${oneLine(name)}, so the archive has no copy of it. Keep your own.`);
  if (written.fileProblems.length === 0 || uploads.length === 0) return written;

  const kept: string[] = [];
  const supply = async (stored: StoredThread, saver: FileSaver) => {
    for (const upload of uploads) {
      const [file] = saver.wanted([fileOf(stored, upload) ?? []].flat(), 'all');
      const bytes = await (file && upload.content.arrayBuffer().catch(() => undefined));
      if (!file || !bytes) continue;
      await saver.adopt(file, await saver.stage([new Uint8Array(bytes)]));
      kept.push(file.name);
    }
  };
  const { stored } = await job.writer
    .exclusively(written.stored.record.web_uuid, (thread) => thread.write({ saveFiles: supply }))
    .finally(() => job.catalog.save());
  return {
    ...written,
    stored,
    fileProblems: written.fileProblems.filter(({ name }) => !kept.includes(name)),
  };
}

/** By path, since a link is signed anew each time that the thread is read. */
function fileOf({ thread }: StoredThread, { url }: Upload) {
  const pathOf = (link: string) => URL.parse(link)?.pathname;
  return thread.files.find(({ content }) => content.kind === 'link' && pathOf(content.url) === pathOf(url));
}
