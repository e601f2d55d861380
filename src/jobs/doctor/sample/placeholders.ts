/**
 * What stands in a sample for each text, address, id and number. Equal originals get equal placeholders, which
 * are counted or random and never computed from the original, so a guess cannot be checked against one.
 */
import { randomUUID } from 'node:crypto';
import { withoutSignatures } from '../../../base/signatures.ts';
import { extensionOf } from '../../../thread/files/file-names.ts';
import { KNOWN_EXTENSION, KNOWN_FOLDERS, KNOWN_PREFIX, KNOWN_SCHEME, KNOWN_SUFFIX } from './allow-list.ts';
import type { LineOutline } from './outline.ts';

const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const IDENTIFIER = /^(?!toolu_)[A-Za-z]\w{0,63}$/;
const WHOLE_URL = /^https?:\/\/\S+$/i;
const URL_PARTS = /^https?:\/\/([^/?#]*)([^?#]*)([^#]*)(.*)$/i;
const URL_OR_HOST = /https?:\/\/(?:[^\s<>"`()[\]]|\([^\s()]{0,500}\))+|(?<![\w.-])[\w-]+(?:\.[\w-]+)+/gi;
/** All of one length, so that no placeholder is part of another. */
const DIGITS = 5;

/** Numbers the distinct values that it is given, from 1. */
class Counter {
  readonly #numbers = new Map<string, number>();

  has(value: string): boolean {
    return this.#numbers.has(value);
  }

  numberOf(value: string): number {
    const number = this.#numbers.get(value) ?? this.#numbers.size + 1;
    this.#numbers.set(value, number);
    return number;
  }

  /** `text00012`. For a value in capitals `TEXT_AAABC`, since the parser takes those for flags. */
  label(noun: string, value: string): string {
    const digits = String(this.numberOf(value)).padStart(DIGITS, '0');
    if (!/^[A-Z_]+$/.test(value)) return noun + digits;
    return `${noun.toUpperCase()}_${digits.replace(/\d/g, (digit) => 'ABCDEFGHIJ'.charAt(Number(digit)))}`;
  }
}

export class Placeholders {
  /** For each placeholder of a key or a type that is not on the allow-list, the original. Never in the sample. */
  readonly unknownNames = new Map<string, string>();
  readonly #uuids = new Map<string, string>();
  readonly #texts = new Counter();
  readonly #hosts = new Counter();
  readonly #numbers = new Counter();

  constructor(private readonly outlines: Map<string, LineOutline>) {}

  /**
   * Line by line, because the parser looks for the parts of an answer in the whole. Word by word would be a
   * cipher that a known quotation breaks.
   */
  text(text: string): string {
    return text.replace(/[^\n]+/g, (line) => this.#line(line.trim()));
  }

  /** For a key, or a value where the service puts its constants. */
  name(name: string): string {
    const placeholder = this.text(name);
    if (IDENTIFIER.test(name)) this.unknownNames.set(placeholder, name);
    return placeholder;
  }

  /** Zero stays, as an empty text does: it means that there is none. */
  number(number: number): number {
    return number === 0 ? 0 : this.#numbers.numberOf(String(number));
  }

  #line(line: string): string {
    if (!line) return '';
    if (WHOLE_URL.test(line)) return this.#url(line);
    const [scheme] = KNOWN_SCHEME.exec(line) ?? [];
    if (scheme) return scheme + line.slice(scheme.length).replace(/[^:/]+/g, (part) => this.#token(part));
    const { marker = '', citations = '' } = this.outlines.get(line) ?? {};
    const words = marker + this.#token(line) + (citations && `.${citations}`);
    const addresses = this.#addressesIn(line);
    // A link with a space in it must still be a link.
    return (/^https?:\/\//i.test(line) ? [...addresses, words] : [words, ...addresses]).join(' ');
  }

  /** An attachment that the question links to, or whose host it names, is a web page and no upload. */
  #addressesIn(line: string): string[] {
    return (line.match(URL_OR_HOST) ?? []).flatMap((found) => {
      if (WHOLE_URL.test(found)) return this.#url(found.replace(/[.,;:!?*']{1,5}$/, ''));
      return this.#hosts.has(bareHost(found)) ? this.#host(found) : [];
    });
  }

  #token(token: string): string {
    const [prefix = ''] = KNOWN_PREFIX.exec(token) ?? [];
    const rest = token.slice(prefix.length);
    const [suffix = ''] = KNOWN_EXTENSION.exec(rest) ?? KNOWN_SUFFIX.exec(rest) ?? [];
    return prefix + this.#stem(rest.slice(0, rest.length - suffix.length)) + suffix;
  }

  #stem(stem: string): string {
    // The service writes some ids as a number in one place and as a string in another.
    if (/^(?:0|[1-9]\d{0,14})$/.test(stem)) return String(this.number(Number(stem)));
    return UUID.test(stem) ? this.#uuid(stem.toLowerCase()) : this.#texts.label('text', stem);
  }

  #uuid(uuid: string): string {
    const placeholder = this.#uuids.get(uuid) ?? randomUUID();
    this.#uuids.set(uuid, placeholder);
    return placeholder;
  }

  #url(url: string): string {
    const [, host = '', path = '', query = '', fragment = ''] = URL_PARTS.exec(withoutSignatures(url)) ?? [];
    const parameters = [
      query && `q=${this.#texts.label('text', query)}`,
      /[?&](?:sig|signature|token)=/i.test(query) && 'token=removed',
      url.includes('Signature=') && 'Signature=removed',
    ].filter(Boolean);
    return [
      `https://${this.#host(host)}`,
      path.replace(/[^/]+/g, (segment) => this.#segment(segment)),
      parameters.length > 0 ? `?${parameters.join('&')}` : '',
      fragment && `#${this.#texts.label('text', fragment)}`,
    ].join('');
  }

  /** No such host can exist, so nothing is ever downloaded from one. */
  #host(host: string): string {
    return `${/^www\./i.test(host) ? 'www.' : ''}${this.#hosts.label('host', bareHost(host))}.invalid`;
  }

  #segment(segment: string): string {
    if (KNOWN_FOLDERS.has(segment)) return segment;
    // Having an extension at all makes an attachment a file.
    const hasOtherExtension = extensionOf(segment) !== undefined && !KNOWN_EXTENSION.test(segment);
    return this.#token(segment) + (hasOtherExtension ? '.ext' : '');
  }
}

function bareHost(host: string): string {
  return host.toLowerCase().replace(/^www\./, '');
}
