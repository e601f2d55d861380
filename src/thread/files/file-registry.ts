/** The files of one thread, each once however often and in whatever form the replies mention it. */
import { asObject, asObjects, type JsonObject } from '../../base/json.ts';
import type { FileContent, ThreadFile } from '../model.ts';
import type { Entry } from '../raw/entries.ts';
import { inTimeOrder, unique } from '../raw/values.ts';
import { MAX_RUN_DEPTH } from '../work/walk.ts';
import { type Asset, assetContent, DIFF_TYPE, mergeAssets, readAsset } from './assets.ts';
import { extensionHint, nameInUrl, withExtension } from './file-names.ts';
import { type Mention, pairHandles } from './handles.ts';
import { withoutQuery } from './urls.ts';

export class FileRegistry {
  readonly #files = new Map<string, ThreadFile>();
  readonly #byUrl = new Map<string, ThreadFile>();
  /** Each asset's file, followed by its other renditions. */
  readonly #byAsset = new Map<string, ThreadFile[]>();
  readonly #assets = new Map<string, Asset>();
  /** The assets that each entry is the first to hold. */
  readonly #firstSeen = new Map<Entry | undefined, string[]>();

  constructor(entries: Entry[], sharedFiles: JsonObject[]) {
    for (const entry of entries) this.#recordAssets(assetsIn(entry), entry);
    this.#recordAssets(sharedFiles, undefined);
    const families = findFamilies(this.#assets);
    const handleOf = pairHandles(this.#mentions());
    const pairedHandles = new Set(handleOf.values());
    for (const [id, asset] of this.#assets) {
      if (!pairedHandles.has(id)) this.#addAsset(id, asset, families.get(id) ?? id, handleOf.get(id));
    }
  }

  ofAsset(uuid: string): ThreadFile[] {
    return this.#byAsset.get(uuid) ?? [];
  }

  ofEntry(entry: Entry): ThreadFile[] {
    return unique(this.#firstSeen.get(entry)?.flatMap((id) => this.ofAsset(id)) ?? []);
  }

  assetOf(file: ThreadFile): Asset | undefined {
    return this.#assets.get(file.id);
  }

  at(url: string): ThreadFile | undefined {
    return this.#byUrl.size === 0 ? undefined : this.#byUrl.get(withoutQuery(url));
  }

  /** The file at a link that may be no asset's: an upload, a generated picture or a report. */
  link(type: string, url: string, name = nameInUrl(url)): ThreadFile {
    const known = this.at(url);
    if (!known) return this.add(withoutQuery(url), type, name || 'file', { kind: 'link', url });
    // Not every mention of a private file is signed.
    if (known.content.kind === 'link' && !known.content.url.includes('?'))
      known.content = { kind: 'link', url };
    return known;
  }

  add(id: string, type: string, name: string, content: FileContent): ThreadFile {
    const url = content.kind === 'link' ? content.url : '';
    const file: ThreadFile = {
      id,
      assetUuid: undefined,
      name,
      extensionHint: extensionHint(url, '', type),
      type,
      family: id,
      version: 1,
      createdAt: undefined,
      size: undefined,
      content,
    };
    this.#files.set(id, file);
    if (url) this.#byUrl.set(withoutQuery(url), file);
    return file;
  }

  /** All files in order of appearance, with their versions numbered. */
  finish(): ThreadFile[] {
    const files = [...this.#files.values()];
    const families = new Map<string, ThreadFile[]>();
    for (const file of files) {
      const versions = families.get(file.family) ?? [];
      versions.push(file);
      families.set(file.family, versions);
    }
    for (const versions of families.values()) {
      const ordered = inTimeOrder(versions, (file) => file.createdAt);
      for (const [index, file] of ordered.entries()) file.version = index + 1;
    }
    return files;
  }

  #recordAssets(copies: JsonObject[], holder: Entry | undefined): void {
    const firstSeen: string[] = [];
    for (const asset of copies.map(readAsset)) {
      const id = asset.uuid || withoutQuery(asset.url) || `${holder?.id ?? 'shared'}:${nameOf(asset)}`;
      const known = this.#assets.get(id);
      if (!known) firstSeen.push(id);
      this.#assets.set(id, known ? mergeAssets(known, asset) : asset);
    }
    this.#firstSeen.set(holder, firstSeen);
  }

  #mentions(): Mention[] {
    return [...this.#firstSeen.values()].flatMap((ids, place) =>
      ids.flatMap((id) => {
        const asset = this.#assets.get(id);
        return asset ? { id, name: nameOf(asset), asset, place } : [];
      }),
    );
  }

  #addAsset(id: string, asset: Asset, family: string, handleId: string | undefined): void {
    const { type, createdAt } = asset;
    const file = this.add(id, type, nameOf(asset), assetContent(asset));
    file.assetUuid = asset.uuid || undefined;
    file.extensionHint = extensionHint(asset.url, asset.mediaType, type);
    Object.assign(file, { family, createdAt });
    if (asset.url) this.#byUrl.set(withoutQuery(asset.url), file);
    const files = [file];
    for (const { suffix, name, content } of asset.renditions) {
      if (content.kind === 'link' && this.at(content.url)) continue;
      const rendition = this.add(`${id}:${suffix}`, type, name || withExtension(file.name, suffix), content);
      files.push(Object.assign(rendition, { family: `${family}:${suffix}`, createdAt }));
    }
    for (const each of files) {
      if (each.content.kind === 'link') each.size = asset.sizes.get(withoutQuery(each.content.url));
    }
    this.#byAsset.set(id, files);
    if (handleId) {
      file.handleId = handleId;
      this.#byAsset.set(handleId, files);
    }
  }
}

function nameOf(asset: Asset): string {
  return asset.names.find(Boolean) ?? (asset.uuid || 'file');
}

/** Versions name their first or their previous version. Assets that do neither go by path, then by name. */
function findFamilies(assets: Map<string, Asset>): Map<string, string> {
  const idOfAlias = new Map([...assets].map(([id, asset]) => [asset.alias, id]));
  const parentOf = (id: string) => {
    const ancestor = assets.get(id)?.ancestor;
    return ancestor ? (idOfAlias.get(ancestor) ?? ancestor) : undefined;
  };
  const families = new Map<string, string>();
  for (const id of assets.keys()) {
    const line = new Set<string>();
    let root = id;
    for (let next = parentOf(id); next && !line.has(root) && !families.has(root); next = parentOf(root)) {
      line.add(root);
      root = next;
    }
    if (line.size === 0) continue;
    const family = families.get(root) ?? root;
    for (const member of line.add(root)) families.set(member, family);
  }
  for (const [id, asset] of assets) {
    const kind = asset.type === DIFF_TYPE ? 'diff' : asset.path ? 'path' : 'name';
    if (!families.has(id)) families.set(id, `${kind}:${asset.path || nameOf(asset)}`);
  }
  return families;
}

function assetsIn(entry: Entry): JsonObject[] {
  const found: JsonObject[] = [];
  const collect = (holder: JsonObject) => {
    if (holder.assets) for (const asset of asObjects(holder.assets)) found.push(asset);
  };
  const collectItems = (items: unknown, depth: number) => {
    for (const item of asObjects(items)) {
      const payload = asObject(item.payload);
      collect(asObject(payload.sources_payload));
      if (depth < MAX_RUN_DEPTH) collectWorkflow(asObject(payload.workflow_payload), depth + 1);
    }
  };
  const collectWorkflow = (workflow: JsonObject, depth: number) => {
    for (const step of asObjects(workflow.steps)) collectItems(step.items, depth);
  };
  for (const step of entry.steps.concat(entry.stepsInBlocks())) {
    collect(step);
    collectItems(asObject(step.content).workflow_items, 0);
  }
  collectWorkflow(entry.workflow, 0);
  for (const block of entry.blocks) collect(asObject(block.unified_assets_block));
  return found;
}
