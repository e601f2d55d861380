import { extname } from 'node:path';
import type { JsonObject } from '../../base/json.ts';
import { seededUuid, slugOf } from './ids.ts';
import type { FileContent, FileSpec, TurnSpec } from './specs.ts';

const FILES = 'https://files.example.com';
const TYPES: Record<string, string> = {
  '.pdf': 'PDF_FILE',
  '.docx': 'DOCX_FILE',
  '.xlsx': 'XLSX_FILE',
  '.md': 'DOC_FILE',
  '.txt': 'DOC_FILE',
};

export interface InventedFile {
  name: string;
  url: string;
  content: FileContent | undefined;
  caption: string | undefined;
  asset: JsonObject;
}

export function inventFile(turnId: string, time: number, file: string | FileSpec): InventedFile {
  const { name, content, caption }: FileSpec = typeof file === 'string' ? { name: file } : file;
  const type = caption ? 'CHART' : (TYPES[extname(name)] ?? 'CODE_FILE');
  const details = caption ? { name: caption, caption } : { name, filename: name };
  return withAsset({ turnId, time, name, content, caption, type, details });
}

export function inventReport(
  turnId: string,
  time: number,
  report: NonNullable<TurnSpec['report']>,
): InventedFile {
  const { title, body, inline } = report;
  const name = `${slugOf(title, '').slice(0, -1)}.md`;
  const details = { name: title, file_name: name, source_content: inline ? body : undefined };
  return withAsset({ turnId, time, name, content: body, type: 'RESEARCH_REPORT', details });
}

export function uploadUrl(turnId: string, name: string): string {
  return `https://uploads.example.com/attachments/${turnId}/${encodeName(name)}`;
}

interface AssetSpec extends FileSpec {
  turnId: string;
  time: number;
  type: string;
  details: JsonObject;
}

function withAsset({ turnId, time, name, content, caption, type, details }: AssetSpec): InventedFile {
  const uuid = seededUuid(`${turnId} ${name}`);
  const url = `${FILES}/${uuid}/${encodeName(name)}?Signature=UNSIGNED`;
  const asset = {
    uuid,
    asset_type: type,
    [type.toLowerCase()]: { ...details, url },
    download_info: [
      { filename: name, url, ...(content !== undefined && { size: Buffer.byteLength(content) }) },
    ],
    created_at: String(Math.floor(time / 1000)),
  };
  return { name, url, content, caption, asset };
}

/** Brackets too, since a closing one ends a link in Markdown. */
function encodeName(name: string): string {
  return encodeURIComponent(name).replaceAll('(', '%28').replaceAll(')', '%29');
}
