import type { Sites } from '../batch/item';
import type { Via } from '../batch/via';

import type { Outline } from './outline';
import { legBetween, legInto, streamsFrom, withLegsInto } from './ways';

/** A stream, as it is come to by one way. */
export function streamSite({ id }: Outline, via: Via = ''): string {
  return id + via;
}

/** One topology, as a reader of one stream. */
export function readerSite(stream: Outline, readerId: string, via: Via = ''): string {
  return `${streamSite(stream, via)}\n${readerId}`;
}

/** Names a site as seen from `top`, to which it is all one how an item has come so far. */
function seenFrom(top: Outline): (site: string) => string {
  const isBelow = (id: string): boolean => id !== top.id && streamsFrom(top).some((stream) => stream.id === id);
  return (site) => withLegsInto(site, isBelow);
}

/** Every place from `top` on that lies in the scope, as seen from there. */
export function sitesIn(scope: Sites, top: Outline): Set<string> {
  const named = scope.map(seenFrom(top));
  const sites = new Set<string>();
  const visit = (stream: Outline, via: Via, isSourceWhole: boolean): void => {
    const isWhole = isSourceWhole || named.includes(streamSite(stream, via));
    [streamSite(stream, via), ...stream.readers.map(({ id }) => readerSite(stream, id, via))]
      .filter((site) => isWhole || named.includes(site))
      .forEach((site) => sites.add(site));
    stream.branches.forEach((branch) => visit(branch, via + legBetween(stream, branch), isWhole));
  };
  visit(top, '', false);
  return sites;
}

/** The scope of an item that is in this stream: none if it counts there, and empty if it has no business there. */
export function narrowed(scope: Sites, stream: Outline): Sites | undefined {
  const seen = seenFrom(stream);
  if (scope.some((site) => seen(site) === stream.id)) {
    return undefined;
  }
  const sites = sitesIn(scope, stream);
  return [...new Set(scope)].filter((site) => sites.has(seen(site)));
}

/** The same for one that enters it by this leg. */
export function narrowedOnEntry(scope: Sites, branch: Outline, leg: string): Sites | undefined {
  return narrowed(
    scope.filter((site) => legInto(branch, site) === leg),
    branch
  );
}

/** For the scope of an item at the stream's end. */
export function includesReader(scope: Sites, stream: Outline, readerId: string): boolean {
  return scope.map(seenFrom(stream)).includes(readerSite(stream, readerId));
}
