import { EngineClient, apiPath } from '../../client/client';
import { EngineUnreachable } from '../../client/connection';
import { UnusableAnswer } from '../../topology/merge/answer';
import { partialAnswerSchema, type PartialAnswer, type PartialRequest } from '../../model/api/partials';
import { Problem } from '../../model/api/problem';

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
  stopping: AbortSignal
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
    const { data } = partialAnswerSchema.safeParse(
      await client.call('POST', path, { json: request, signal: ending.signal })
    );
    if (!data) {
      throw new UnusableAnswer('its answer is not of the kind that this version of Weir reads');
    }
    return data;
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
