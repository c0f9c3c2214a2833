import type { Slice } from '../../engine/formats/slices';
import type { IngestAnswer } from '../../engine/model/api/events';
import type { FileLookup, FileMatches, FilePart } from '../../engine/model/api/sent-files';

import type { Action } from './Action';
import { eventsPath } from './events';
import { request } from './request';
import { solutionPath } from './scope';

export function lookUpFile(solution: string, stream: string, lookup: FileLookup): Promise<FileMatches> {
  return request(solutionPath(solution, 'streams', stream, 'files', 'lookup'), { method: 'POST', json: lookup });
}

/** `replayed` says that the engine had this part already, and so changed nothing. */
export async function sendPart(
  solution: string,
  stream: string,
  { body, contentType }: Slice,
  { part, backfill, action }: { part: FilePart; backfill: string | undefined; action: Action }
): Promise<IngestAnswer & { replayed: boolean }> {
  let replayed = false;
  const answer = await request<IngestAnswer>(eventsPath(solution, stream), {
    method: 'POST',
    query: { backfill, part: JSON.stringify(part) },
    body: { type: contentType, content: body },
    action,
    onReplay: () => (replayed = true),
  });
  return { ...answer, replayed };
}
