import { expect } from 'vitest';
import { createWorld } from '../support/world.js';

/** A world whose archive holds these threads, each given as a spec or as the text of its one answer. */
export async function archiveOf(...specs) {
  const world = await createWorld();
  const threads = specs.map((spec, index) =>
    world.sim.library.add(typeof spec === 'string' ? saying(spec, { title: `Note ${index}` }) : spec),
  );
  const succeed = async (...args) => {
    const result = await world.export(...args);
    expect(result.code, result.stderr).toBe(0);
    return result;
  };
  const hits = async (...args) => (await succeed('search', '--json', ...args)).json.hits;
  const titles = async (...args) => (await hits(...args)).map(({ title }) => title);
  if (specs.length > 0) await succeed('batch');
  return { world, threads, succeed, hits, titles };
}

export function saying(answer, rest = {}) {
  return { ...rest, turns: [{ question: 'Well?', answer, sources: [] }] };
}

/** A PDF of one page, drawn by `stream`. It has no table of offsets, which readers make anew. */
export function pdfOf(stream, filter = '') {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 300 100] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${stream.length} ${filter} >>\nstream\n${stream}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`, 'latin1');
}
