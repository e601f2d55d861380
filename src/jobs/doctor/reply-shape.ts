import { asObject, isObject } from '../../base/json.ts';

/** Deeper down, keys can come from the user's own data. */
const KEY_LEVELS = 3;
/** The service's own field names. Anything else, such as an id or a file name, is content. */
const FIELD_NAME = /^[a-z_]{1,48}\d?$/;

export type Shape = string | Shape[] | { [field: string]: Shape };

/** The field names and types that the samples have between them, and none of their values. */
export function shapeOf(samples: unknown[], levels = KEY_LEVELS): Shape {
  const objects = samples.filter(isObject);
  if (objects.length > 0) return levels === 0 ? 'object' : fieldsOf(objects, levels);
  const arrays = samples.filter(Array.isArray);
  if (arrays.length > 0) return [shapeOf(arrays.flat(), levels)];
  const types = new Set(samples.map((sample) => (sample === null ? 'null' : typeof sample)));
  return [...types].sort().join(' or ') || 'nothing';
}

function fieldsOf(objects: object[], levels: number): Shape {
  const fields = new Map<string, unknown[]>();
  for (const [key, value] of objects.flatMap((object) => Object.entries(asObject(object)))) {
    const name = FIELD_NAME.test(key) ? key : '*';
    fields.set(name, [...(fields.get(name) ?? []), value]);
  }
  return Object.fromEntries([...fields].map(([name, values]) => [name, shapeOf(values, levels - 1)]));
}
