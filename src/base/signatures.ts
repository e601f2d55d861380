/** A signed link opens a private file to whoever holds it, so signatures stay in the raw replies. */

/** A URL up to its query, and the query. In JSON held in a string, `&` may be written `\u0026`. */
const URL_WITH_QUERY = /(https?:\/\/[^\s"'<>?]{1,2000})\?((?:[\w~%.+/=&;:,*@-]|\\+u0026){1,8000})/g;
const SEPARATOR = /&amp;|&|\\+u0026/;
const SIGNING_PARAMETER =
  /^(?:Signature|Policy|Expires|Key-Pair-Id|AWSAccessKeyId|GoogleAccessId|X-(?:Amz|Goog)-[\w-]+)=/i;
/** CloudFront's, S3's and Google's spelling. The `signature=` of an API in a code sample is left alone. */
const SIGNATURE = 'Signature=';
const SENTENCE_END = /[.,;:*]{0,3}$/;

/** The text with the signing parameters taken out of every signed URL in it. */
export function withoutSignatures(text: string): string {
  if (!text.includes(SIGNATURE)) return text;
  return text.replace(URL_WITH_QUERY, (url, address: string, query: string) => {
    if (!query.includes(SIGNATURE)) return url;
    const end = query.search(SENTENCE_END);
    const parameters = query.slice(0, end).split(SEPARATOR);
    const kept = parameters.filter((parameter) => !SIGNING_PARAMETER.test(parameter));
    return `${address}${kept.length > 0 ? '?' : ''}${kept.join('&')}${query.slice(end)}`;
  });
}
