/** Research reports, which come inline, as assets or as a bare link. */
import { asObjects, asString, type JsonObject } from '../../base/json.ts';
import { REPORT_TYPE } from '../files/assets.ts';
import { nameInUrl } from '../files/file-names.ts';
import type { FileRegistry } from '../files/file-registry.ts';
import { isWebUrl, withoutQuery } from '../files/urls.ts';
import type { FileContent, Report, ThreadFile } from '../model.ts';
import { contentOf, type Entry, openAnswer } from '../raw/entries.ts';
import { inTimeOrder, isBlank, unique } from '../raw/values.ts';

export function readReports(entry: Entry, registry: FileRegistry): Report[] {
  const isReport = (file: ThreadFile) => file.type === REPORT_TYPE && registry.assetOf(file) !== undefined;
  const assets = inTimeOrder(registry.ofEntry(entry).filter(isReport), (file) => file.createdAt);
  const announced = entry.stepsOfType('RESEARCH_ANSWER').map((step, index) => {
    const attached = asObjects(step.assets).flatMap((asset) => registry.ofAsset(asString(asset.uuid)));
    const candidates = { attached: attached.filter(isReport).reverse(), inTurn: assets.toReversed() };
    return announcedReport(contentOf(step), candidates, `${entry.id}:report-${index + 1}`, registry);
  });
  const covered = new Set(announced.flatMap(({ files }) => files));
  const unannounced = assets
    .filter((file) => !covered.has(file))
    .map((file) => {
      const { title = '', url = '' } = registry.assetOf(file) ?? {};
      return { title: title || file.name, fileName: file.name, url: withoutQuery(url), files: [file] };
    });
  return announced.concat(unannounced);
}

/** Report assets, newest first: those on the announcing step, and all that its turn made. */
interface Candidates {
  attached: ThreadFile[];
  inTurn: ThreadFile[];
}

function announcedReport(
  content: JsonObject,
  { attached, inTurn }: Candidates,
  id: string,
  registry: FileRegistry,
): Report {
  const fileName = asString(content.file_name);
  const title = asString(content.title) || fileName;
  const url = asString(content.url);
  const name = fileName || nameInUrl(url) || 'report';
  const named = inTurn.filter((file) => file.name === fileName || registry.assetOf(file)?.title === fileName);
  const linked = registry.at(url);
  let files = unique(attached.concat(linked ?? [], named));
  if (files.length === 0) files = inTurn;
  if (files.length === 0 && isWebUrl(url)) files = [registry.link(REPORT_TYPE, url, name)];

  const text = asString(openAnswer(content.answer).answer);
  if (!isBlank(text) && !files.some((file) => file.content.kind === 'inline')) {
    const inline: FileContent = { kind: 'inline', text, partial: false };
    if (files[0]) Object.assign(files[0], { content: inline, size: undefined });
    else files = [registry.add(id, REPORT_TYPE, name, inline)];
  }
  return { title, fileName, url: withoutQuery(url), files };
}
