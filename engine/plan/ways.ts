import type { Via } from '../batch/via';

import type { Outline } from './outline';

const LEGS = /\t[^\t\n]*/g;

/** A stream, as it is come to by one way. */
export interface Way<Stream extends Outline = Outline> {
  stream: Stream;
  via: Via;
}

export function legNamed(streamId: string, sourceNumber: number): string {
  return sourceNumber === 0 ? '' : `\t${streamId}=${sourceNumber}`;
}

function streamIdOf(leg: string): string {
  return leg.slice(1, leg.lastIndexOf('='));
}

export function legBetween({ id }: Outline, branch: Outline): string {
  return branch.legs[branch.sources.findIndex((source) => source.id === id)] as string;
}

/** The leg by which a way, or that of a site, enters the stream. */
export function legInto({ id }: Outline, via: string): string {
  return via.match(LEGS)?.find((leg) => streamIdOf(leg) === id) ?? '';
}

/** A way, or a site, with only the legs into the streams whose ids pass the test. */
export function withLegsInto(via: string, keeps: (streamId: string) => boolean): string {
  return via.replace(LEGS, (leg) => (keeps(streamIdOf(leg)) ? leg : ''));
}

/** Each once, and after all that `next` gives for it. */
function postorder<Stream>(first: Stream, next: (stream: Stream) => readonly Stream[]): Stream[] {
  const found = new Set<Stream>();
  const visit = (stream: Stream): void => {
    next(stream).forEach((each) => found.has(each) || visit(each));
    found.add(stream);
  };
  visit(first);
  return [...found];
}

/** The stream, its branches, and theirs. Each comes after those that feed it. */
export function streamsFrom<Stream extends Outline>(stream: Stream): Stream[] {
  return postorder(stream, ({ branches }) => branches.toReversed()).reverse();
}

/** All that feed the stream, and then itself. Each comes after those that feed it. */
export function streamsTo<Stream extends Outline>(stream: Stream): Stream[] {
  return postorder(stream, ({ sources }) => sources);
}

/** Those of them that take events from outside. */
export function rootsOf<Stream extends Outline>(stream: Stream): Stream[] {
  return streamsTo(stream).filter(({ sources }) => sources.length === 0);
}

/** The streams down to this one on an item's way. They begin further down if an edit has taken a leg of it away. */
export function streamsAlong<Stream extends Outline>(stream: Stream, via: Via = ''): Stream[] {
  const source = stream.sources[stream.legs.indexOf(legInto(stream, via))];
  return [...(source ? streamsAlong(source, via) : []), stream];
}

/** The stream and all below it, each once for every way that leads there. */
export function waysFrom<Stream extends Outline>(stream: Stream, via: Via = ''): Array<Way<Stream>> {
  return [{ stream, via }, ...stream.branches.flatMap((branch) => waysFrom(branch, via + legBetween(stream, branch)))];
}

/** Where the items that reach a function begin: after the `maker` that sets them out, or with none at the top of `stream`. */
export interface Supply<Stream extends Outline> extends Way<Stream> {
  maker: Stream['steps'][number] | undefined;
}

/** One for every way that leads to a function, or by default to the stream's end. */
export function suppliesOf<Stream extends Outline>(stream: Stream, index = Infinity): Array<Supply<Stream>> {
  const maker = stream.steps.findLast(({ traits }, at) => at < index && (traits.results ?? traits.comparesEvents));
  if (maker || stream.sources.length === 0) {
    return [{ stream, via: '', maker }];
  }
  return stream.sources.flatMap((source, at) =>
    suppliesOf(source).map((supply) => ({ ...supply, via: supply.via + stream.legs[at] }))
  );
}

/** The last function on any way to a stream's end that passes an event or not by those before it. */
export function comparerTo<Stream extends Outline>(stream: Stream | undefined): Stream['steps'][number] | undefined {
  const steps = (stream ? streamsTo(stream) : []).flatMap((each) => each.steps);
  return steps.findLast(({ traits }) => traits.comparesEvents);
}
