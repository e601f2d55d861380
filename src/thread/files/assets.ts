/** What one copy of an asset says about its file. */
import { asObject, asObjects, asString, isObject, type JsonObject } from '../../base/json.ts';
import type { FileContent, ThreadFile } from '../model.ts';
import { asId, asStrings, fromEpoch, isBlank } from '../raw/values.ts';
import { isWebUrl, withoutQuery } from './urls.ts';

export interface Asset {
  /** Empty if the service gave none. */
  uuid: string;
  type: string;
  /** Best first; empty where this copy lacks that kind of name. */
  names: string[];
  title: string;
  path: string;
  url: string;
  /** The bytes announced for each download, by its link without the query. */
  sizes: Map<string, number>;
  mediaType: string;
  /** The file's whole text, if it came with the reply. */
  text: string;
  /** Text to fall back on when there is no link: what the file was built from, or a preview's stream. */
  fallback: { text: string; partial: boolean } | undefined;
  createdAt: number | undefined;
  /** `alias` is the name by which other versions refer to this one; `ancestor` names the one before it. */
  alias: string;
  ancestor: string;
  renditions: Rendition[];
}

/** The same asset in another format. */
interface Rendition {
  suffix: string;
  /** Empty when it is named after the asset. */
  name: string;
  content: FileContent;
}

export const REPORT_TYPE = 'RESEARCH_REPORT';
export const DIFF_TYPE = 'ASSET_DIFF';
const FILE_KEYS = new Map([
  ['SLIDES', 'slide_file'],
  ['CODE_ASSET', 'code'],
]);
const DIFF_SIGNS = new Map([
  ['ADD', '+'],
  ['REMOVE', '-'],
]);

export function readAsset(asset: JsonObject): Asset {
  const type = asString(asset.asset_type) || 'UNKNOWN';
  const file = fileObject(asset, type);
  const [download = {}, ...otherDownloads] = asObjects(asset.download_info);
  const previews = asObjects(asset.preview_info);
  const handle = previews.map((preview) => asString(preview.file_handle)).find(Boolean) ?? '';
  const path = handle.replace(/^file:/, '');
  const sourceContent = nonBlank(file.source_content);
  const versionInfo = asObject(asset.version_info);
  return {
    uuid: asString(asset.uuid),
    type,
    names: [
      download.filename,
      file.filename,
      file.file_name,
      file.title,
      path.split('/').at(-1),
      file.name,
    ].map(asString),
    title: asString(file.name),
    path,
    url: [file.url, download.url].map(asString).find(isWebUrl) ?? '',
    sizes: announcedSizes([download, ...otherDownloads]),
    mediaType: asString(file.media_type) || asString(download.media_type) || textMediaType(previews),
    text:
      (type === REPORT_TYPE && sourceContent) ||
      nonBlank(download.text_content) ||
      nonBlank(file.script) ||
      diffText(file),
    fallback: sourceContent ? { text: sourceContent, partial: false } : streamedText(previews, file),
    createdAt: fromEpoch(asset.created_at),
    alias: artifact(versionInfo.artifact_id),
    ancestor:
      asString(asset.root_asset_id) ||
      asString(asset.parent_asset_id) ||
      artifact(versionInfo.parent_artifact_id),
    renditions: renditions(file, otherDownloads),
  };
}

/** Each mention of an asset lacks something, so the second fills in the first. */
export function mergeAssets(first: Asset, second: Asset): Asset {
  const isFuller = (second.fallback?.text.length ?? 0) >= (first.fallback?.text.length ?? 0);
  return {
    uuid: first.uuid,
    type: first.type === 'UNKNOWN' ? second.type : first.type,
    names: first.names.map((name, rank) => name || (second.names[rank] ?? '')),
    title: first.title || second.title,
    path: first.path || second.path,
    url: first.url || second.url,
    sizes: new Map([...second.sizes, ...first.sizes]),
    mediaType: first.mediaType || second.mediaType,
    text: first.text || second.text,
    fallback: isFuller ? second.fallback : first.fallback,
    createdAt: first.createdAt ?? second.createdAt,
    alias: first.alias || second.alias,
    ancestor: first.ancestor || second.ancestor,
    renditions: first.renditions.length >= second.renditions.length ? first.renditions : second.renditions,
  };
}

export function assetContent(asset: Asset): FileContent {
  if (asset.text) return { kind: 'inline', text: asset.text, partial: false };
  if (asset.url) return { kind: 'link', url: asset.url };
  return asset.fallback ? { kind: 'inline', ...asset.fallback } : { kind: 'unavailable', path: asset.path };
}

/** Whether the reply offers all of the file, and not just its name or a draft. */
export function isFullyOffered({ content }: ThreadFile): boolean {
  return content.kind === 'link' || (content.kind === 'inline' && !content.partial);
}

function fileObject(asset: JsonObject, type: string): JsonObject {
  const named = asset[FILE_KEYS.get(type) ?? type.toLowerCase()];
  if (isObject(named)) return named;
  const key = Object.keys(asset).find((name) => name !== 'version_info' && isObject(asset[name]));
  return key === undefined ? {} : asObject(asset[key]);
}

function announcedSizes(downloads: JsonObject[]): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const { url, size } of downloads) {
    if (/^\d{1,15}$/.test(asId(size))) sizes.set(withoutQuery(asString(url)), Number(size));
  }
  return sizes;
}

function nonBlank(value: unknown): string {
  return isBlank(asString(value)) ? '' : asString(value);
}

function artifact(id: unknown): string {
  return id ? `artifact:${asId(id)}` : '';
}

/** An image preview's media type is the picture's, not the file's. */
function textMediaType(previews: JsonObject[]): string {
  return asString(previews.find((preview) => preview.type === 'text')?.media_type);
}

function streamedText(previews: JsonObject[], file: JsonObject): Asset['fallback'] {
  const preview = previews.find((candidate) => asStrings(candidate.streamed_content_chunks).length > 0);
  if (!preview) return undefined;
  const isFinal = preview.final ?? file.final ?? preview.is_streaming !== true;
  return { text: asStrings(preview.streamed_content_chunks).join(''), partial: !isFinal };
}

function diffText(diff: JsonObject): string {
  const changes = asObjects(diff.files).filter((file) => asObjects(file.lines).length > 0);
  return changes
    .map((file) => {
      const path = asString(file.display_path) || asString(file.filename);
      const lines = asObjects(file.lines).map(
        (line) => `${DIFF_SIGNS.get(asString(line.kind)) ?? ' '}${asString(line.text)}\n`,
      );
      return `--- ${path}\n+++ ${path}\n${lines.join('')}`;
    })
    .join('');
}

function renditions(file: JsonObject, downloads: JsonObject[]): Rendition[] {
  const found: Rendition[] = [];
  for (const format of ['pdf', 'svg']) {
    const url = asString(file[`${format}_url`]);
    if (isWebUrl(url)) found.push({ suffix: format, name: '', content: { kind: 'link', url } });
  }
  for (const download of downloads) {
    const name = asString(download.filename);
    const url = asString(download.url);
    const text = asString(download.text_content);
    const suffix = name || withoutQuery(url);
    if (text) found.push({ suffix, name, content: { kind: 'inline', text, partial: false } });
    else if (isWebUrl(url)) found.push({ suffix, name, content: { kind: 'link', url } });
  }
  return found;
}
