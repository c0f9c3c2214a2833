import type { StreamDefinition } from '../model/definition/stream';
import { didYouMean } from '../model/suggest';
import { DefinitionFault } from '../values/errors';

/** Streams that part and meet again multiply the ways between two of them, and every way takes each result once. */
const MAX_WAYS = 1000;

/** The streams as they are written, except that each comes after those that feed it. */
export function inFeedOrder(streams: readonly StreamDefinition[]): StreamDefinition[] {
  const byName = new Map(streams.map((stream) => [stream.name, stream]));
  /** With the number of ways that lead to each. */
  const ordered = new Map<StreamDefinition, number>();

  const place = (stream: StreamDefinition, fed: readonly string[]): number => {
    const { name, from = [] } = stream;
    const path = ['streams', streams.indexOf(stream), 'from'];
    if (fed.includes(name)) {
      const loop = [...fed.slice(fed.indexOf(name)), name];
      throw new DefinitionFault(`the streams form a loop: ${loop.join(' from ')}`, path);
    }
    if (from.length > 0 && stream.keepEvents !== undefined) {
      const fault = `the branch "${name}" has no events of its own: set keepEvents on the stream that they are sent to`;
      throw new DefinitionFault(fault, ['streams', streams.indexOf(stream), 'keepEvents']);
    }
    let ways = from.length === 0 ? 1 : 0;
    for (const sourceName of from) {
      const source = byName.get(sourceName);
      if (!source) {
        throw new DefinitionFault(`there is no stream "${sourceName}"${didYouMean(sourceName, byName.keys())}`, path);
      }
      ways += ordered.get(source) ?? place(source, [...fed, name]);
    }
    if (ways > MAX_WAYS) {
      throw new DefinitionFault(`events would reach "${name}" by ${ways} ways, and the limit is ${MAX_WAYS}`, path);
    }
    ordered.set(stream, ways);
    return ways;
  };

  streams.forEach((stream) => place(stream, []));
  return [...ordered.keys()];
}
