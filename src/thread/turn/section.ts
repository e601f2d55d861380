/** What a section of a Page has that a turn has not: a heading, and the pictures that its author chose. */
import { asObjects, asString, type JsonObject } from '../../base/json.ts';
import { readArticleInfo } from '../../perplexity/articles.ts';
import type { FileRegistry } from '../files/file-registry.ts';
import { UPLOAD_TYPE } from '../files/uploads.ts';
import type { Image, Turn } from '../model.ts';
import type { Entry } from '../raw/entries.ts';
import { distinctImages, readImages } from './images.ts';

const UPLOADED_PICTURE = /^https?:\/\/[^/]+\/image\/upload\/(?:[^?]*\/)?user_uploads\//;

export function asSection(turn: Turn, entry: Entry, registry: FileRegistry): Turn {
  const { answer } = turn;
  const info = readArticleInfo(entry.field('article_info'));
  const pictures = chosenPictures(entry, info, registry);
  return {
    ...turn,
    heading: asString(info.title).trim() || turn.question.trim() || `Section ${turn.number}`,
    answer:
      answer || pictures.length > 0
        ? {
            text: '',
            isLastMessage: false,
            ...answer,
            images: [...pictures.map((image) => ({ offset: 0, image })), ...(answer?.images ?? [])],
          }
        : undefined,
    // The entry's other media are candidates that the Page does not show.
    images: [],
    files: [...new Set([...turn.files, ...pictures.flatMap(({ file }) => file ?? [])])],
  };
}

/** A picture that the author uploaded is theirs to keep. Any other is linked. */
function chosenPictures(entry: Entry, info: JsonObject, registry: FileRegistry): Image[] {
  const chosen = [entry.field('featured_images'), info.user_selected_media_items].flatMap(asObjects);
  for (const { image } of chosen) {
    if (UPLOADED_PICTURE.test(asString(image))) registry.link(UPLOAD_TYPE, asString(image));
  }
  return distinctImages(readImages(chosen, registry), []);
}
