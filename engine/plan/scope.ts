import type { Sites } from '../batch/item';

import type { Outline } from './outline';

/** One topology, as a reader of one stream. */
export function readerSite({ id }: Outline, readerId: string): string {
  return `${id}\n${readerId}`;
}

/** The stream, its branches, and theirs. */
export function streamsFrom<Stream extends Outline>(stream: Stream): Stream[] {
  return [stream, ...stream.branches.flatMap(streamsFrom)];
}

/** The stream that takes events from outside, and so on down to this one. */
export function streamsTo<Stream extends Outline>(stream: Stream): Stream[] {
  return [...(stream.source ? streamsTo(stream.source) : []), stream];
}

/** Every place from `top` on that lies in the scope. */
export function sitesIn(scope: Sites, top: Outline): Set<string> {
  const sites = new Set<string>();
  for (const stream of streamsFrom(top)) {
    const isWhole = scope.includes(stream.id) || (stream.source !== undefined && sites.has(stream.source.id));
    [stream.id, ...stream.readers.map(({ id }) => readerSite(stream, id))]
      .filter((site) => isWhole || scope.includes(site))
      .forEach((site) => sites.add(site));
  }
  return sites;
}

/** The scope of an item that enters this stream: none if it counts there, and empty if it has no business there. */
export function narrowed(scope: Sites, stream: Outline): Sites | undefined {
  if (scope.includes(stream.id)) {
    return undefined;
  }
  const sites = sitesIn(scope, stream);
  return [...new Set(scope)].filter((site) => sites.has(site));
}
