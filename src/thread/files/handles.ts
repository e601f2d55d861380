/** A Computer thread can name a file twice: by a handle, when a tool writes it, and by a download, when it is shared. */
import type { Asset } from './assets.ts';

export interface Mention {
  id: string;
  name: string;
  asset: Asset;
  /** The position of the first entry that holds it. */
  place: number;
}

/**
 * The id of each download's handle, by the download's id. A download stands for one handle only, so a version
 * that was never shared, or a namesake in another folder, is still reported as missing.
 */
export function pairHandles(mentions: Mention[]): Map<string, string> {
  const handles = mentions.filter(({ id, asset }) => id.startsWith('toolu_') && isBare(asset));
  const unpaired = new Set(handles);
  const pairs = new Map<string, string>();
  for (const download of mentions.filter(({ asset }) => asset.url)) {
    const { path } = download.asset;
    const namesakes = handles.filter(({ name, asset }) =>
      path && asset.path ? asset.path === path : name === download.name,
    );
    if (new Set(namesakes.map(({ asset }) => asset.path)).size > 1) continue;
    const handle = namesakes.findLast((each) => unpaired.has(each) && canFollow(download, each));
    if (!handle) continue;
    unpaired.delete(handle);
    pairs.set(download.id, handle.id);
  }
  return pairs;
}

/** A handle that brings its whole text is a version worth keeping: the file may have been edited before it was shared. */
function isBare({ url, text, fallback }: Asset): boolean {
  return !url && !text && (fallback?.partial ?? true);
}

function canFollow(download: Mention, handle: Mention): boolean {
  if (download.place === handle.place) return true;
  const [shared, written] = [download.asset.createdAt, handle.asset.createdAt];
  return shared !== undefined && written !== undefined ? shared >= written : download.place > handle.place;
}
