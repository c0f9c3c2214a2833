import type { StreamDefinition } from '../model/definition/stream';
import { didYouMean } from '../model/suggest';
import { DefinitionFault } from '../values/errors';

/** The streams as they are written, except that each comes after the one that feeds it. */
export function inFeedOrder(streams: readonly StreamDefinition[]): StreamDefinition[] {
  const byName = new Map(streams.map((stream) => [stream.name, stream]));
  const ordered = new Set<StreamDefinition>();

  const place = (stream: StreamDefinition, fed: readonly string[]): void => {
    const { name, from } = stream;
    const path = ['streams', streams.indexOf(stream), 'from'];
    if (fed.includes(name)) {
      const loop = [...fed.slice(fed.indexOf(name)), name];
      throw new DefinitionFault(`the streams form a loop: ${loop.join(' from ')}`, path);
    }
    if (from !== undefined && stream.keepEvents !== undefined) {
      const fault = `the branch "${name}" has no events of its own: set keepEvents on the stream that they are sent to`;
      throw new DefinitionFault(fault, ['streams', streams.indexOf(stream), 'keepEvents']);
    }
    if (from !== undefined && !ordered.has(stream)) {
      const source = byName.get(from);
      if (!source) {
        throw new DefinitionFault(`there is no stream "${from}"${didYouMean(from, byName.keys())}`, path);
      }
      place(source, [...fed, name]);
    }
    ordered.add(stream);
  };

  streams.forEach((stream) => place(stream, []));
  return [...ordered];
}
