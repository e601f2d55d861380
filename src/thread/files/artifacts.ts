/** Files of the Artifacts library, which can belong to a thread whose replies do not offer them. */
import { asObjects, asString, type JsonObject } from '../../base/json.ts';
import type { Artifact } from '../../perplexity/artifacts.ts';
import type { Thread, ThreadFile } from '../model.ts';
import { fromEpoch } from '../raw/values.ts';
import { isFullyOffered } from './assets.ts';
import { extensionHint, nameInUrl } from './file-names.ts';
import { withoutQuery } from './urls.ts';

type FileFacts = Pick<Artifact, 'id' | 'type' | 'location' | 'caption' | 'mediaType' | 'createdAt'>;

export function fileOfArtifact(artifact: FileFacts): ThreadFile & { content: { kind: 'link' } } {
  const { id, type, location: url } = artifact;
  return {
    id,
    assetUuid: id,
    family: id,
    version: 1,
    type,
    size: undefined,
    name: nameInUrl(url) || artifact.caption || 'file',
    extensionHint: extensionHint(url, artifact.mediaType, type),
    createdAt: fromEpoch(artifact.createdAt),
    content: { kind: 'link', url },
  };
}

/** What a thread's record says of such a file. The link has no signature, and is renewed by the id. */
export function noteOfArtifact({ id, type, location, mediaType, createdAt }: FileFacts): JsonObject {
  return { id, type, location: withoutQuery(location), media_type: mediaType, created_at: createdAt ?? null };
}

/** The thread's own mention of a file, under the same id or at the same place. */
export function counterpartIn(files: ThreadFile[], { id, content }: ThreadFile): ThreadFile | undefined {
  const placeOf = (other: ThreadFile['content']) => other.kind === 'link' && withoutQuery(other.url);
  return (
    files.find((file) => file.id === id) ??
    files.find((file) => placeOf(content) && placeOf(file.content) === placeOf(content))
  );
}

/** The thread with the files that its record notes. One that the replies only name gets its link in place. */
export function withArtifacts(thread: Thread, notes: unknown): Thread {
  const files = [...thread.files];
  for (const note of asObjects(notes)) {
    const file = fileOfArtifact({
      id: asString(note.id),
      type: asString(note.type),
      location: asString(note.location),
      caption: '',
      mediaType: asString(note.media_type),
      createdAt: note.created_at,
    });
    const known = counterpartIn(files, file);
    if (!known) files.push(file);
    else if (!isFullyOffered(known)) known.content = file.content;
  }
  return { ...thread, files };
}
