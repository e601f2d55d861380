import { asObject, asObjects, asString, isObject, type JsonObject } from '../../base/json.ts';
import { withoutSignatures } from '../../base/signatures.ts';
import type { FileRegistry } from '../files/file-registry.ts';
import { isWebUrl, withoutQuery } from '../files/urls.ts';
import type { Image } from '../model.ts';

const GENERATED_TYPE = 'GENERATED_MEDIA';

/** Reads inline images, media items and image results, which differ only in their keys. */
export function readImages(list: unknown, registry: FileRegistry, areGenerated = false): Image[] {
  const images: Image[] = [];
  for (const media of asObjects(list)) {
    const isVideo = media.medium === 'video' || isObject(media.video);
    const url = addressOf(media, isVideo);
    if (!url) continue;
    const isOwn =
      areGenerated || media.source === 'code_interpreter' || isObject(media.generated_media_metadata);
    const file = isOwn ? registry.link(GENERATED_TYPE, url) : registry.at(url);
    const prompt = asObject(media.generated_media_metadata).prompt ?? media.prompt;
    images.push({
      url: file ? withoutQuery(url) : withoutSignatures(url),
      caption: asString(media.caption) || asString(prompt) || asString(media.name),
      file,
      isVideo,
    });
  }
  return images;
}

/** The `url` of a picture is the page that shows it; the `image` of a video is a still. */
function addressOf(media: JsonObject, isVideo: boolean): string | undefined {
  const candidates = isVideo ? [media.video, media.url] : [media.image_url, media.image, media.url];
  return candidates.map((value) => asString(isObject(value) ? value.url : value)).find(isWebUrl);
}

/** The pictures of a `media_items` or `ask_text_<N>_images` block; undefined for any other block. */
export function imagesInBlock(block: JsonObject, registry: FileRegistry): Image[] | undefined {
  const media = block.media_block ?? asObject(block.inline_entity_block).media_block;
  if (!isObject(media)) return undefined;
  return readImages(media.media_items, registry).concat(
    readImages(media.generated_media_items, registry, true),
  );
}

/** Each picture once, with the first caption that any of its mentions has, and none that is `shown` already. */
export function distinctImages(images: Image[], shown: Image[]): Image[] {
  const found = new Map<string, Image>();
  for (const image of images) if (!found.get(image.url)?.caption) found.set(image.url, image);
  for (const image of shown) found.delete(image.url);
  return [...found.values()];
}
