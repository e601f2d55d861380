import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { createWorld } from '../support/world.js';

export const TURNS = [
  {
    question: 'Why two tides?',
    answer:
      'The Moon raises **two bulges** of water, one facing it and one on the far side, and the Earth turns under both.[1]',
  },
  { question: 'And the Sun?', answer: 'About half as strong.[1]' },
];
const LOGO =
  '<img src="https://r2cdn.perplexity.ai/pplx-full-logo-primary-dark%402x.png" class="logo" width="120"/>';
const TIME = '2020-03-01T10:00:00Z';
const source = (index) => ({ title: `Tide table ${index}`, url: `https://example.org/table-${index}` });

export const idOf = (number) => `${String(number).padStart(8, '0')}-0000-4000-8000-000000000000`;

export async function importWorld() {
  const world = await createWorld({ scale: 10_000 });
  const bytesOf = (value) =>
    typeof value === 'string' || value instanceof Uint8Array ? value : JSON.stringify(value);
  const offline = (...args) => world.run([...args, '--out', world.out, '--json']);
  return {
    world,
    offline,
    save: (name, value) => world.write(join(world.dir, 'in', name), bytesOf(value)),
    importing: (...args) => offline('import', ...args),
    conversations: () => Object.values(world.snapshot({ only: /conversation\.md$/ })).map(String),
  };
}

export function zip(files) {
  const bytesOf = (value) =>
    value instanceof Uint8Array ? value : strToU8(typeof value === 'string' ? value : JSON.stringify(value));
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, value]) => [name, bytesOf(value)])));
}

export function officialThread({
  uuid = idOf(1),
  contextUuid = `c${uuid.slice(1)}`,
  turns = TURNS,
  time = TIME,
} = {}) {
  const entries = turns.map(({ question, answer }, index) => ({
    entry_uuid: index === 0 ? uuid : `e${index}${uuid.slice(2)}`,
    query: question,
    answer,
    created_at: time,
    query_status: 'COMPLETED',
  }));
  return { context_uuid: contextUuid, context_title: turns[0]?.question ?? '', updated_at: time, entries };
}

/** A turn has a source if its answer cites one. */
export function perplexityMarkdown(turns = TURNS) {
  const parts = turns.map(({ question, answer }, index) => {
    const label = `[^${index + 1}_1]`;
    const sources = `\n\n<div align="center">⁂</div>\n\n${label}: ${source(index).url}\n`;
    return `# ${question}\n\n${answer.replaceAll('[1]', label)}${answer.includes('[1]') ? sources : ''}`;
  });
  return `${LOGO}\n\n${parts.join('\n\n---\n\n')}\n`;
}

const entriesOf = (turns) =>
  turns.map(({ question, answer }, index) => ({
    uuid: idOf(90 + index),
    query: question,
    answer,
    sources: [source(index)],
  }));

/** By format: the thread with this id as that format saves it. */
export const EXPORTS = {
  'official-export': (uuid, turns) => ({ conversations: [officialThread({ uuid, turns })] }),
  'perplexity-markdown': (_, turns) => perplexityMarkdown(turns),
  'thread-exporter': (uuid, turns) => ({
    metadata: {
      thread_id: idOf(77),
      thread_title: 'Tides',
      thread_url: `https://www.perplexity.ai/search/${uuid}`,
    },
    conversations: entriesOf(turns),
  }),
  deplexity: (uuid, turns) => ({
    uuid,
    title: 'Tides',
    space_uuid: idOf(55),
    created_at: '0001-01-01T00:00:00Z',
    entries: entriesOf(turns),
  }),
  'simwai-json': (uuid, turns) => ({
    schema: 'itir.perplexity.thread.v1',
    source_thread_id: uuid,
    messages: turns.flatMap(({ question, answer }) => [
      { role: 'user', content: question },
      { role: 'assistant', content: answer },
    ]),
  }),
  'simwai-markdown': (uuid, turns) =>
    `# Tides\n\n**Space:** General  \n**ID:** ${uuid}  \n**Date:** ${TIME}  \n\n${turns
      .map(({ question, answer }) => `## ${question}\n\n${answer}\n\n---\n\n`)
      .join('')}`,
  'save-my-chatbot': (uuid, turns) =>
    `# Why two...\nExported on 17/12/2020 at 13:22:04 [from Perplexity.ai](https://www.perplexity.ai/search/${uuid}) - with [SaveMyChatbot](https://save.hugocollin.com)\n\n${turns
      .map(({ question, answer }, index) => {
        const { title, url } = source(index);
        const text = answer.replaceAll('[1]', ` [1](${url})`);
        return `## User\n${question}\n\n## AI answer\n${text}\n\n---\n**Sources:**\n- [(1) ${title}](${url})\n\n`;
      })
      .join('')}`,
};

/** `sheets` holds rows of texts, by the sheet's name. */
export function workbook(sheets) {
  const cell = (text, row, column) =>
    `<c r="${'ABCDEFGH'[column]}${row + 1}" t="inlineStr"><is><t>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</t></is></c>`;
  const rowsOf = (rows) =>
    rows.map(
      (cells, row) =>
        `<row r="${row + 1}">${cells.map((text, column) => cell(text, row, column)).join('')}</row>`,
    );
  const each = (write) => Object.keys(sheets).map(write).join('');
  const relations = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  return zip({
    'xl/workbook.xml': `<workbook xmlns:r="${relations}"><sheets>${each((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`)}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${each((_, at) => `<Relationship Id="r${at}" Type="${relations}/worksheet" Target="worksheets/${at}.xml"/>`)}</Relationships>`,
    ...Object.fromEntries(
      Object.values(sheets).map((rows, at) => [
        `xl/worksheets/${at}.xml`,
        `<worksheet><sheetData>${rowsOf(rows).join('')}</sheetData></worksheet>`,
      ]),
    ),
  });
}
