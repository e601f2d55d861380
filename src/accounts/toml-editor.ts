/** Sets keys in TOML text and leaves every other byte, comments and line ends included, as it was. */
import { parse } from 'smol-toml';
import { asObject, isObject, type JsonObject } from '../base/json.ts';

/** A table's header, a key with its value (which may span lines), or a line with neither. */
interface Statement {
  text: string;
  kind: 'header' | 'pair' | 'blank';
  /** The table that it stands in or opens. */
  table: string[];
  /** The full path of its key or table. */
  path: string[];
}

/** `text` must be valid TOML. `table` is a path such as `['accounts', 'alice']`, or empty for the top level. */
export function setKeys(text: string, table: string[], values: JsonObject): string {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const whole = text === '' || text.endsWith('\n') ? text : text + lineEnd;
  return Object.entries(values).reduce(
    (edited, [key, value]) => setKey(statementsOf(edited), [...table, key], value, lineEnd).join(''),
    whole,
  );
}

function setKey(statements: Statement[], wanted: string[], value: unknown, lineEnd: string): string[] {
  const texts = statements.map(({ text }) => text);
  const path = spelledAsWritten(wanted, parse(texts.join('')));
  const holder = statements.find((each) => each.kind === 'pair' && startsWith(path, each.path));
  if (holder) return texts.with(statements.indexOf(holder), replaceValue(holder, path, value));

  const table = path.slice(0, -1);
  const lineIn = (section: string[]) =>
    `${formatPath(path.slice(section.length))} = ${format(value)}${lineEnd}`;
  const sibling = statements.findLast(
    (each) => each.kind !== 'blank' && startsWith(table, each.table) && startsWith(each.path, table),
  );
  if (sibling) return texts.toSpliced(statements.indexOf(sibling) + 1, 0, lineIn(sibling.table));
  if (table.length === 0) return [lineIn([]), texts[0]?.trim() ? lineEnd : '', ...texts];
  return [...texts, texts.at(-1)?.trim() ? lineEnd : '', `[${formatPath(table)}]${lineEnd}`, lineIn(table)];
}

/** The config is read in any letter case, so a key that is there keeps its spelling. */
function spelledAsWritten([key, ...rest]: string[], values: JsonObject): string[] {
  if (key === undefined) return [];
  const written =
    key in values ? key : (Object.keys(values).find((each) => each.toLowerCase() === key) ?? key);
  return [written, ...spelledAsWritten(rest, asObject(values[written]))];
}

/** The parser says where each statement ends: at the first line end up to which it is valid. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: string[] = [];
  let pending = '';
  for (const line of text.match(/[^\n]*\n/g) ?? []) {
    pending += line;
    const parsed = tryParse(pending);
    if (!parsed) continue;
    if (Object.keys(parsed).length === 0)
      statements.push({ text: pending, kind: 'blank', table, path: table });
    else if (pending.trimStart().startsWith('[')) {
      table = onlyPath(parsed);
      statements.push({ text: pending, kind: 'header', table, path: table });
    } else {
      const path = [...table, ...onlyPath(parse(`${keyPart(pending)}0`))];
      statements.push({ text: pending, kind: 'pair', table, path });
    }
    pending = '';
  }
  return statements;
}

function replaceValue({ text, path: ownPath }: Statement, path: string[], value: unknown): string {
  const key = keyPart(text);
  const old = parse(`value = ${text.slice(key.length)}`).value;
  const ends = [...text.matchAll(/[ \t]*(?:#|\r?\n)/g)].map(({ index }) => index);
  const end = ends.find((index) => tryParse(text.slice(0, index)));
  return key + format(merged(old, path.slice(ownPath.length), value)) + text.slice(end);
}

/** Reaches into an inline table. */
function merged(old: unknown, [key, ...rest]: string[], value: unknown): unknown {
  return key === undefined ? value : { ...asObject(old), [key]: merged(asObject(old)[key], rest, value) };
}

/** Up to where the value starts. A quoted key may itself hold an equals sign. */
function keyPart(text: string): string {
  const starts = [...text.matchAll(/=[ \t]*/g)].map((match) => text.slice(0, match.index + match[0].length));
  return starts.find((start) => tryParse(`${start}0`)) ?? text;
}

function onlyPath(value: unknown): string[] {
  const [entry] = Object.entries(asObject(value));
  return entry ? [entry[0], ...onlyPath(entry[1])] : [];
}

function startsWith(path: string[], start: string[]): boolean {
  return start.every((key, index) => path[index] === key);
}

function tryParse(text: string): JsonObject | undefined {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function formatPath(path: string[]): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : format(key))).join('.');
}

function format(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return `[${value.map(format).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const pairs = Object.entries(value).map(([key, each]) => `${formatPath([key])} = ${format(each)}`);
  return `{ ${pairs.join(', ')} }`;
}
