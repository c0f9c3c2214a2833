import { z } from 'zod';

import { EngineClient, apiPath } from '../../client/client';
import { EngineUnreachable } from '../../client/connection';
import {
  MAX_PARTIAL_CELLS,
  partialAnswerSchema,
  type PartialAnswer,
  type PartialRequest,
} from '../../model/api/partials';
import { Problem } from '../../model/api/problem';
import { UnusableAnswer } from '../../topology/merge/answer';
import type { Allowance, Sliced } from '../../topology/sliced';

import { inSlices } from './slices';

/** An answer is held as bytes, as text, parsed, and as its schema gives it back. */
const ANSWER_EXPANSION = 8;
const CELLS_PER_STEP = 500;

const { cells: cellsSchema } = partialAnswerSchema.shape;
const outlineSchema = partialAnswerSchema.extend({ cells: z.array(z.unknown()).min(1).max(MAX_PARTIAL_CELLS) });

export interface RemoteTopology {
  url: string;
  solution: string;
  topology: string;
  /** Throws a Problem if the secret is not for this host:port. */
  tokenFor(host: string): string;
}

/** The time limit is for the whole exchange, so that a back end cannot hold a merge up by trickling. */
export async function callRemote(
  remote: RemoteTopology,
  request: PartialRequest & { timeoutMs: number },
  stopping: AbortSignal,
  memory: Allowance
): Promise<PartialAnswer> {
  const { hostname, port, protocol } = new URL(remote.url);
  const token = remote.tokenFor(`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`);
  const client = new EngineClient({ url: remote.url, token }, { timeoutMs: 0 });
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, request.timeoutMs);
  stopping.addEventListener('abort', end);
  try {
    const path = apiPath`/v1/solutions/${remote.solution}/topologies/${remote.topology}/partials`;
    const onBytes = (count: number): void => memory.grow(ANSWER_EXPANSION * count);
    return await inSlices(checked(await client.call('POST', path, { json: request, signal: ending.signal, onBytes })));
  } catch (error) {
    if (error instanceof Problem && error.status === 400 && error.message.includes('"leaves"')) {
      throw new UnusableAnswer('its version of Weir cannot list its leaves, so they might count twice; upgrade it');
    }
    throw ending.signal.aborted ? new EngineUnreachable(504, `No answer came within ${request.timeoutMs} ms`) : error;
  } finally {
    clearTimeout(timer);
    stopping.removeEventListener('abort', end);
    await client.close();
  }
}

/** The cells take long to check, so that is done a few at a time. */
function* checked(given: unknown): Sliced<PartialAnswer> {
  const outline = usable(outlineSchema.safeParse(given).data);
  const cells: PartialAnswer['cells'] = [];
  for (let from = 0; from < outline.cells.length; from += CELLS_PER_STEP) {
    cells.push(...usable(cellsSchema.safeParse(outline.cells.slice(from, from + CELLS_PER_STEP)).data));
    yield 5 * CELLS_PER_STEP;
  }
  return { ...outline, cells };
}

function usable<Data>(data: Data | undefined): Data {
  if (data === undefined) {
    throw new UnusableAnswer('its answer is not of the kind that this version of Weir reads');
  }
  return data;
}
