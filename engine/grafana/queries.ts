import { Problem } from '../model/api/problem';
import type { Frame } from '../model/query/frames';
import type { QueryAnswer } from '../model/query/request';
import { parseJson } from '../values/json';

import { encodeFrame } from './frames/encode';
import { asProblem } from './problems';
import type { DataAnswer, DataQuery, DataReply, DataRequest, PluginContext } from './protocol/messages';
import type { Passage } from './resources';
import { refuseUnfilledFilters } from './shared-dashboards';

/** Each query succeeds or fails alone. A failure is never an empty frame, which an alert would take for no data. */
export async function answerQueries(
  { context, queries }: DataRequest,
  signal: AbortSignal,
  admit: () => Promise<Passage>
): Promise<DataReply> {
  let passage: Promise<Passage> | undefined;
  const answers = queries.map(async (query): Promise<[string, DataAnswer]> => {
    try {
      const frames = await ask(context, query, await (passage ??= admit()), signal);
      return [query.refId, { status: 200, frames: frames.map((frame) => encodeFrame(frame, query.refId)) }];
    } catch (error) {
      const { status, message } = asProblem(error);
      return [query.refId, { status, error: message, frames: [] }];
    }
  });
  return { answers: Object.fromEntries(await Promise.all(answers)) };
}

async function ask(
  context: PluginContext,
  query: DataQuery,
  { client, identity }: Passage,
  signal: AbortSignal
): Promise<Frame[]> {
  const { json, range, intervalMs, maxDataPoints } = query;
  const request = { query: parseModel(json), from: range?.fromMs, to: range?.toMs, intervalMs, maxDataPoints };
  refuseUnfilledFilters(context, request.query);
  return (await client.call<QueryAnswer>('POST', '/v1/query', { json: request, headers: identity, signal })).frames;
}

/** An id of many digits in a filter has to reach the engine whole. */
function parseModel(json: Buffer): unknown {
  try {
    return parseJson(json.toString());
  } catch {
    throw new Problem(400, 'The query is not JSON');
  }
}
