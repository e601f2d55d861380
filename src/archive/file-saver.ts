/** Puts a thread's files into `assets/files/` and keeps the manifest true at every step. */

import { createHash } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { listNames, temporaryPath } from '../base/files.ts';
import { sha256, sha256OfFile } from '../base/hash.ts';
import { formatInstant, parseInstant } from '../base/time.ts';
import type { Download } from '../net/downloader.ts';
import { DownloadError } from '../net/errors.ts';
import { dueAgainAt } from '../net/rules.ts';
import { DIFF_TYPE } from '../thread/assets.ts';
import type { ThreadFile } from '../thread/model.ts';
import { ASSET_FILES } from './layout.ts';
import { type ManifestEntry, savedName } from './manifest.ts';
import { nameKey, numberedNames, safeName, splitExtension, withSuffix } from './names.ts';
import type { FolderFiles } from './saved-files.ts';

const NO_TROUBLE = {
  error: undefined,
  failures: undefined,
  failed_at: undefined,
  asset_expired: undefined,
  no_download_channel: undefined,
};

export interface FileProblem {
  name: string;
  kind: DownloadError['kind'];
  reason: string;
}

export type LinkedFile = ThreadFile & { content: { kind: 'link' } };

/** A file's bytes on disk, not yet under their name. */
export interface StagedFile {
  path: string;
  size: number;
  sha256: string;
}

export async function stageFile(
  path: string,
  body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<StagedFile> {
  const hash = createHash('sha256');
  async function* hashed() {
    for await (const chunk of body) {
      hash.update(chunk);
      yield chunk;
    }
  }
  try {
    await writeFile(path, hashed(), { flush: true });
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  }
  return { path, size: statSync(path).size, sha256: hash.digest('hex') };
}

/** Its user holds the thread's lock. */
export class FileSaver {
  readonly #files: FolderFiles;
  readonly #directory: string;
  saved = 0;
  readonly problems: FileProblem[] = [];

  constructor(files: FolderFiles) {
    this.#files = files;
    this.#directory = join(files.folder, ASSET_FILES);
  }

  /** Writes out what needs no request, and lists every other file in the manifest. */
  async saveInline(files: ThreadFile[]): Promise<void> {
    if (this.#files.lostTrackOf(files)) await this.reclaim(files);
    for (const file of files) {
      const entry = this.#files.manifest.findOrAdd(file);
      const { content } = file;
      if (content.kind === 'unavailable' && !this.#files.pathOf(entry)) {
        Object.assign(entry, { no_download_channel: true, file_handle: content.path });
      }
      if (content.kind === 'inline' && this.#wantsText(entry, content.text)) {
        await this.adopt(file, await this.#stage([Buffer.from(content.text)]));
      }
    }
    if (files.length > 0) this.#files.manifest.save();
  }

  /** The linked files that we lack and may ask for now. */
  due(files: ThreadFile[], now: number): LinkedFile[] {
    return files.filter((file): file is LinkedFile => {
      if (file.content.kind !== 'link') return false;
      const entry = this.#files.manifest.find(file);
      if (!entry) return true;
      const givenUp = entry.asset_expired || (entry.error && !entry.failures);
      return !this.#has(file) && !givenUp && (retryTime(entry, now) ?? 0) <= now;
    });
  }

  /** When the first of the failed downloads is due again (E5). */
  nextRetry(files: ThreadFile[]): number | undefined {
    const links = files.filter(({ content }) => content.kind === 'link');
    const times = links.flatMap((file) => retryTime(this.#files.manifest.find(file) ?? {}) ?? []);
    return times.length > 0 ? Math.min(...times) : undefined;
  }

  async downloadAll(files: LinkedFile[], download: Download): Promise<void> {
    for (const file of files.filter((wanted) => !this.#has(wanted))) {
      try {
        await this.adopt(file, await download(file.content.url, (body) => this.#stage(body)));
      } catch (error) {
        if (!(error instanceof DownloadError)) throw error;
        this.recordProblem(file, error);
      }
    }
  }

  /** Gives staged bytes their name. They must be on the archive's file system. */
  async adopt(file: ThreadFile, staged: StagedFile): Promise<void> {
    const entry = this.#files.manifest.findOrAdd(file);
    const name = (await this.#replaceableName(entry)) ?? (await this.#newName(file, staged));
    mkdirSync(this.#directory, { recursive: true });
    renameSync(staged.path, join(this.#directory, name));
    const inline = file.content.kind === 'inline' ? file.content : undefined;
    Object.assign(entry, NO_TROUBLE, {
      downloaded_to: `${ASSET_FILES}/${name}`,
      size: staged.size,
      sha256: staged.sha256,
      extracted_inline: inline && true,
      partial: inline?.partial || undefined,
    });
    this.#files.manifest.save();
    this.saved++;
  }

  /** After the loss of a manifest: lists again each file that is on disk under a name only it can have had. */
  async reclaim(files: ThreadFile[]): Promise<void> {
    const { manifest } = this.#files;
    const claimed = new Set(manifest.entries.map(savedName));
    for (const name of listNames(this.#directory).filter((found) => !claimed.has(found))) {
      const path = join(this.#directory, name);
      if (!statSync(path).isFile()) continue;
      const staged = { path, size: statSync(path).size, sha256: await sha256OfFile(path) };
      const names = await Promise.all(files.map((file) => preferredName(file, staged)));
      const [file, rival] = files.filter((_, index) => nameKey(names[index] ?? '') === nameKey(name));
      if (file?.content.kind === 'link' && !rival && !manifest.find(file)) await this.adopt(file, staged);
    }
  }

  recordProblem(file: ThreadFile, { kind, message }: DownloadError): void {
    const entry = this.#files.manifest.findOrAdd(file);
    const failure = { failures: (entry.failures ?? 0) + 1, failed_at: formatInstant(Date.now()) };
    Object.assign(
      entry,
      NO_TROUBLE,
      { error: message },
      kind === 'failed' && failure,
      kind === 'gone' && { asset_expired: true },
    );
    this.#files.manifest.save();
    this.problems.push({ name: file.name, kind, reason: message });
  }

  #has(file: ThreadFile): boolean {
    const entry = this.#files.manifest.find(file);
    return Boolean(entry && this.#files.pathOf(entry) && !entry.partial);
  }

  #wantsText(entry: ManifestEntry, text: string): boolean {
    if (!this.#files.pathOf(entry)) return true;
    return Boolean(entry.extracted_inline && entry.sha256) && entry.sha256 !== sha256(text);
  }

  #stage(body: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<StagedFile> {
    return stageFile(temporaryPath(join(this.#files.folder, 'download')), body);
  }

  /** The entry's own name, unless a file there has been changed since we wrote it. */
  async #replaceableName(entry: ManifestEntry): Promise<string | undefined> {
    const path = this.#files.pathOf(entry);
    const changed = path && entry.sha256 !== (await sha256OfFile(join(this.#files.folder, path)));
    return changed ? undefined : savedName(entry) || undefined;
  }

  async #newName(file: ThreadFile, staged: StagedFile): Promise<string> {
    const claimed = new Set(this.#files.manifest.entries.map((entry) => nameKey(savedName(entry))));
    const onDisk = new Map(listNames(this.#directory).map((name) => [nameKey(name), name]));
    const names = numberedNames(await preferredName(file, staged));
    for (;;) {
      const name = names.next().value;
      if (claimed.has(nameKey(name))) continue;
      const occupant = onDisk.get(nameKey(name));
      if (!occupant) return name;
      // The same bytes with no entry: a run was killed before it could write the manifest.
      if ((await sha256OfFile(join(this.#directory, occupant))) === staged.sha256) return occupant;
    }
  }
}

async function preferredName(file: ThreadFile, staged: StagedFile): Promise<string> {
  let name = safeName(file.name, 'file');
  // The service names an edit after the file that was edited.
  if (file.type === DIFF_TYPE) name = `${name}.diff`;
  if (!splitExtension(name)[1]) {
    const extension =
      file.extensionHint ??
      (await sniffExtension(staged.path)) ??
      (file.content.kind === 'inline' ? 'txt' : 'bin');
    name = safeName(`${name}.${extension}`, 'file');
  }
  return file.version > 1 ? withSuffix(name, `_v${file.version}`) : name;
}

async function sniffExtension(path: string): Promise<string | undefined> {
  const { fileTypeFromFile } = await import('file-type');
  // A file that is cut short or odd is still worth keeping, under whatever name.
  return (await fileTypeFromFile(path).catch(() => undefined))?.ext;
}

function retryTime({ failures, failed_at }: ManifestEntry, now = Date.now()): number | undefined {
  return failures ? dueAgainAt(failures, parseInstant(failed_at) ?? 0, now) : undefined;
}
