/** The exports that hold less than the service's own replies. A thread known only from them is a partial import. */

const WORK = 'files and the steps of the work';

/** The most dependable first: it leads when a thread has several. */
export const IMPORT_FORMATS = {
  'official-export': { label: 'the official data export', lacks: `sources, ${WORK}` },
  'thread-exporter': { label: 'Thread Exporter', lacks: WORK },
  deplexity: { label: 'Deplexity', lacks: `${WORK}, and answers may be cut short` },
  'simwai-json': { label: "simwai's exporter", lacks: `sources, ${WORK}` },
  'perplexity-markdown': {
    label: "Perplexity's Markdown export",
    lacks: `dates, ${WORK}, and a question's further lines stand at the top of its answer`,
  },
  'save-my-chatbot': { label: 'Save my Chatbot', lacks: `dates, ${WORK}` },
  'simwai-markdown': {
    label: "simwai's exporter",
    lacks: `sources, ${WORK}, and where a turn ends is a guess`,
  },
  'answer-stream': { label: 'a saved answer stream', lacks: 'any other turns' },
  'official-workbook': { label: 'the official workbook', lacks: `sources, ${WORK}, and any other turns` },
  'research-report': { label: 'a downloaded report', lacks: `the question, dates, ${WORK}` },
} as const;

export type ImportFormat = keyof typeof IMPORT_FORMATS;

export function isImportFormat(name: string): name is ImportFormat {
  return Object.hasOwn(IMPORT_FORMATS, name);
}

/** "imported from Deplexity, so it lacks …" */
export function describePartialImport(format: ImportFormat, { sources }: { sources: unknown[] }): string {
  const { label, lacks } = IMPORT_FORMATS[format];
  // Another export of the thread may have brought them.
  return `imported from ${label}, so it lacks ${sources.length > 0 ? lacks.replace(/^sources, /, '') : lacks}`;
}

/** An id that we made from a thread's content is a UUID of version 8, which the service never gives. */
export function isMadeId(uuid: string): boolean {
  return uuid[14] === '8';
}

export function madeId(hash: string): string {
  return hash.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
