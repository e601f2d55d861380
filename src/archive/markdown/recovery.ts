/** Saves the text of derived files that is about to be overwritten and that no raw file holds any more. */
import { join } from 'node:path';
import { listNames, readText, writeAtomically } from '../../base/files.ts';
import { CONVERSATION, RECOVERED, REPORT, TURNS } from '../layout.ts';
import { splitFrontMatter } from './front-matter.ts';
import { withoutSeal } from './generated-files.ts';

const INTRODUCTION =
  '# Recovered text\n\nSome raw files were lost or damaged, so what follows is kept from the Markdown that was ' +
  'made from them. It may be the only copy. pplx-export only ever adds to this file.';
/** Lines that only lead from one file to another, and so change with the number of turns. */
const NAVIGATION = /\[(?:Conversation|Work|Details|Open in Perplexity)\]\(|^Report \d+ of|^#+ Turn \d+$/;
/** Lines that name a file and say where it is, or why it is not there. */
const FILE_LINE =
  /^[> ]*(?:- |!\[|\d+\. |\*\*Attached|Picture|Video).*(?:\]\((?:\.\.\/)?assets\/| · (?:not downloaded|the download|the service))/;

/** The Markdown of a thread's folder that says something which `renewed` does not. */
export function unbackedMarkdown(folder: string, renewed: Iterable<string>, only?: string[]): string[] {
  const turns = listNames(join(folder, TURNS)).filter((name) => /^\w+\.md$/.test(name));
  const paths = [CONVERSATION, REPORT, ...turns.sort().map((name) => `${TURNS}/${name}`)];
  // The title is in thread.json, and a turn's links start one folder further down.
  const texts = paths
    .filter((path) => only?.includes(path) ?? true)
    .map((path) => {
      const text = bodyOf(readText(join(folder, path)) ?? '');
      return path === CONVERSATION ? text.replace(/^# .*/, '') : text.replaceAll('](../', '](');
    });
  return textsSayingMore(texts, [...renewed, readText(join(folder, RECOVERED)) ?? '']);
}

/** Those of `texts` that have a line which neither `known` nor one of the texts before them has. */
export function textsSayingMore(texts: string[], known: string[]): string[] {
  const said = new Set(known.flatMap(statements));
  return texts.filter((text) => {
    const size = said.size;
    for (const statement of statements(text)) said.add(statement);
    return said.size > size;
  });
}

export function addRecovered(path: string, texts: string[]): void {
  const parts = [readText(path) ?? INTRODUCTION, ...texts].map((text) => text.trim());
  writeAtomically(path, `${parts.join('\n\n---\n\n')}\n`, { durable: true });
}

function bodyOf(markdown: string): string {
  return withoutSeal(splitFrontMatter(markdown).body).trim();
}

/** Each line's letters and digits, which stay the same when its markup, level or link targets change. */
function statements(markdown: string): string[] {
  return markdown
    .split(/\r?\n/)
    .filter((line) => !NAVIGATION.test(line) && !FILE_LINE.test(line))
    .map((line) => line.replace(/\]\([^\s()]*\)|[^\p{L}\p{N}]/gu, ''))
    .filter(Boolean);
}
