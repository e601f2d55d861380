import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listNames, readText } from '../../base/files.ts';
import { pathOnDisk } from '../../base/paths.ts';
import type { RenderInput, SavedFiles } from '../../render/input.ts';
import { isReportText } from '../../render/report.ts';
import type { ThreadFile } from '../../thread/model.ts';
import { ASSET_FILES } from '../layout.ts';
import { Manifest, type ManifestEntry, savedName } from './manifest.ts';

const MAX_REPORT_BYTES = 50e6;

/** How many of a thread's files are only links so far. */
export function countUnfetched({ thread, files }: Pick<RenderInput, 'thread' | 'files'>): number {
  return thread.files.filter((file) => file.content.kind === 'link' && 'missing' in files.locate(file))
    .length;
}

/** Which of a thread's files are in its folder, and why the others are not. */
export class FolderFiles implements SavedFiles {
  /** Set when a report's text was asked for and could not be had. */
  lacksText = false;
  #manifest: Manifest | undefined;

  constructor(readonly folder: string) {}

  get manifest(): Manifest {
    this.#manifest ??= new Manifest(this.folder);
    return this.#manifest;
  }

  locate(file: ThreadFile): ReturnType<SavedFiles['locate']> {
    const entry = this.manifest.find(file);
    // Links have the manifest's spelling, which is the same on every machine.
    if (entry && this.pathOf(entry)) return { path: `${ASSET_FILES}/${savedName(entry)}` };
    if (entry?.asset_expired) return { missing: 'gone' };
    if (entry?.failures || entry?.retry_at) return { missing: 'failed' };
    return { missing: file.content.kind === 'unavailable' || entry?.error ? 'unavailable' : 'not-fetched' };
  }

  /** Relative to the thread's folder and as the disk spells it, if the file is really there. */
  pathOf(entry: ManifestEntry): string | undefined {
    const name = savedName(entry);
    const path = name && pathOnDisk(join(this.folder, ASSET_FILES, name));
    return path && existsSync(path) ? `${ASSET_FILES}/${basename(path)}` : undefined;
  }

  /** Files were saved, and the manifest that told which is which is damaged or gone. */
  lostTrackOf(files: ThreadFile[]): boolean {
    return (
      files.length > 0 &&
      this.manifest.entries.length === 0 &&
      listNames(join(this.folder, ASSET_FILES)).length > 0
    );
  }

  readText(file: ThreadFile): string | undefined {
    const place = this.locate(file);
    const path = 'path' in place && pathOnDisk(join(this.folder, place.path));
    const text =
      path && statSync(path).size <= MAX_REPORT_BYTES ? (readText(path) ?? '').replace(/^\ufeff/, '') : '';
    if (isReportText(text)) return text;
    this.lacksText = true;
    return undefined;
  }
}
