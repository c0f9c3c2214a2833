import type { Stream } from './stream';

/** Places where an item counts. Each is a stream's id, for that stream and all that reads it, or a `readerSite`. */
export type Scope = readonly string[];

/** One topology, as a reader of one stream. */
export function readerSite({ id }: Stream, readerId: string): string {
  return `${id}\n${readerId}`;
}

/** The stream, its branches, and theirs. */
export function streamsFrom(stream: Stream): Stream[] {
  return [stream, ...stream.branches.flatMap(streamsFrom)];
}

/** The stream that takes events from outside, and so on down to this one. */
export function streamsTo(stream: Stream): Stream[] {
  return [...(stream.source ? streamsTo(stream.source) : []), stream];
}

/** Every place from `top` on that lies in the scope. */
export function sitesIn(scope: Scope, top: Stream): Set<string> {
  const sites = new Set<string>();
  for (const stream of streamsFrom(top)) {
    const isWhole = scope.includes(stream.id) || (stream.source !== undefined && sites.has(stream.source.id));
    [stream.id, ...stream.readers.map(({ id }) => readerSite(stream, id))]
      .filter((site) => isWhole || scope.includes(site))
      .forEach((site) => sites.add(site));
  }
  return sites;
}

export function leadsInto(scope: Scope, branch: Stream): boolean {
  return sitesIn(scope, branch).size > 0;
}

/** The scope of an item within this stream: none, if it counts there. */
export function narrowed(scope: Scope, { id }: Stream): Scope | undefined {
  return scope.includes(id) ? undefined : scope;
}
