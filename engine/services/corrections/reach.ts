import { describeStreams } from '../../model/definition/stream';
import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Periods } from '../../periods/periods';
import { comparerTo, rootsOf, streamsFrom, suppliesOf } from '../../plan/ways';
import type { Aggregator } from '../../sessions/aggregator';
import type { Stage, Step, Stream } from '../../streams/stream';
import type { Topology } from '../../topology/topology';

/** The first aggregate on one way from a stream's input. A correction replays events up to here. */
export interface Inlet {
  stream: Stream;
  aggregate: Aggregator;
  periods: Periods;
  /** The time window whose buffers it sums up. */
  window: Aggregator | undefined;
}

/** A topology, and a stream of it that has no aggregator on its way. */
export interface Tap {
  stream: Stream;
  topology: Topology;
}

/** What a correction of one stream's events can revise. */
export interface Reach {
  root: Stream;
  inlets: Inlet[];
  /** The other streams whose events go straight into its inlets or its `unrevised` aggregates. */
  partners: Stream[];
  /** The aggregates after those, each after those that feed it. */
  later: Aggregator[];
  /** First aggregates whose sessions end by time alone, but are not one for each group and period. */
  unrevised: Aggregator[];
  taps: Tap[];
  /** The streams whose results come from an inlet. */
  revised: Stream[];
  /** Says of each other stream why its results stay as they are. */
  untouched: string[];
}

export function nameOf({ setup }: Aggregator): string {
  return `${setup.stream.name}/${setup.name}`;
}

function aggregatorsOf({ steps }: Stream): Aggregator[] {
  return steps.flatMap(({ aggregator }) => aggregator ?? []);
}

function inletOf(stream: Stream): Inlet | undefined {
  const [first, second] = aggregatorsOf(stream);
  const periods = first?.settings.rules.periods;
  if (periods && first.downstream.revisable) {
    return { stream, aggregate: first, periods, window: undefined };
  }
  const isOfWindows = periods && second?.downstream.revisable && second.settings.rules.periods === periods;
  return isOfWindows ? { stream, aggregate: second, periods, window: first } : undefined;
}

/** Why what a stream's first aggregator holds cannot be made again from kept events, if it also takes others than those of `root`. */
function whyShared(root: Stream, stream: Stream, first: Aggregator): string | undefined {
  const supplies = stream.sources.flatMap((source) => suppliesOf(source));
  const made = supplies.filter(({ maker }) => maker);
  const unkept = supplies.filter(
    (supply) => supply.stream.id !== root.id && supply.stream.definition.keepEvents === undefined
  );
  const names = describeStreams([...new Set((made.length > 0 ? made : unkept).map((supply) => supply.stream.name))]);
  const stays = `so what it has had of "${root.name}" stays as it is`;
  if (made.length > 0) {
    return `${nameOf(first)} takes events beside the results of ${names}, ${stays}. Aggregate the events before they are joined.`;
  }
  return unkept.length > 0
    ? `${nameOf(first)} also takes events of ${names}, which are not kept, ${stays}.`
    : undefined;
}

/** Without `topologies` it has no taps. */
export function reachOf(root: Stream, topologies: readonly Topology[] = []): Reach {
  const reach: Reach = {
    root,
    inlets: [],
    partners: [],
    later: [],
    unrevised: [],
    taps: [],
    revised: [],
    untouched: [],
  };
  /** The streams that get the events as they are, and those that get what an inlet makes of them. */
  const [fed, following] = [new Set([root]), new Set<Stream>()];
  const partners = new Set<Stream>();
  const visit = (stream: Stream): void => {
    const [first] = aggregatorsOf(stream);
    const inlet = inletOf(stream);
    const shared = first && whyShared(root, stream, first);
    const comparer = comparerTo(stream);
    if (comparer) {
      reach.untouched.push(withoutReplay(stream, comparer));
    } else if (shared !== undefined) {
      reach.untouched.push(shared);
    } else if (inlet) {
      reach.inlets.push(inlet);
      streamsFrom(stream).forEach((each) => following.add(each));
      rootsOf(stream).forEach((each) => partners.add(each));
    } else if (first && stream.steps.some(({ aggregator, traits }) => aggregator === first && traits.closesByTime)) {
      reach.unrevised.push(first);
      rootsOf(stream).forEach((each) => partners.add(each));
    } else if (first) {
      reach.untouched.push(withoutRevisions(first));
    } else {
      const readers = topologies.filter(({ streams }) => streams.includes(stream.name));
      const isSole = suppliesOf(stream).every((supply) => supply.stream === root);
      reach.taps.push(...(isSole ? readers : []).map((topology) => ({ stream, topology })));
      const leaves =
        isSole || readers.length === 0 ? '' : ' It reads other streams too, so its topologies stay as they are.';
      reach.untouched.push(
        `The stream "${stream.name}" has no aggregate, so the events that it has passed on stay among its stored results.${leaves}`
      );
      stream.branches.forEach((branch) => fed.add(branch));
    }
  };
  for (const stream of streamsFrom(root)) {
    void (fed.has(stream) && visit(stream));
    if (following.has(stream)) {
      const isLater = (each: Aggregator): boolean => !reach.inlets.some(({ aggregate }) => aggregate === each);
      reach.later.push(...aggregatorsOf(stream).filter((each) => each.downstream.revisable && isLater(each)));
      void (stream.output.revisable ? reach.revised.push(stream) : reach.untouched.push(asEvents(stream)));
    }
  }
  return { ...reach, partners: [...partners].filter((each) => each !== root) };
}

export function withoutRevisions(aggregator: Aggregator): string {
  return `${nameOf(aggregator)} does not close by a period alone, so its sessions and all that follows them stay as they are.`;
}

function withoutReplay(stream: Stream, { name }: Step): string {
  return `"${name}" compares each event with those before it, which a correction cannot do again, so "${stream.name}" and all that reads it stay as they are.`;
}

function asEvents({ name }: Stream): string {
  return `The results of "${name}" cannot be revised. Its window or script takes each revision as one more event.`;
}

/** The periods of every aggregate that is reached. */
export function periodsIn({ inlets, later }: Reach): Periods[] {
  return [...inlets.map(({ periods }) => periods), ...later.flatMap(({ settings }) => settings.rules.periods ?? [])];
}

/** How far beyond a range the periods with anchors may reach that it cuts. */
export function marginMsOf({ inlets }: Reach): number {
  return Math.max(0, ...inlets.map(({ periods }) => periods.anchoring?.longestMs ?? 0));
}

/** Whether one of another definition is the same aggregator, with the same groups and periods. */
export function hasShapeOf(one: Aggregator, other: Aggregator): boolean {
  return one.stateId === other.stateId && JSON.stringify(one.settings.shape) === JSON.stringify(other.settings.shape);
}

/** All that a correction may change. */
export function aggregatorsIn({ inlets, later, unrevised }: Reach): Aggregator[] {
  return [
    ...inlets.flatMap(({ window, aggregate }) => (window ? [window, aggregate] : [aggregate])),
    ...later,
    ...unrevised,
  ];
}

/** For an aggregate that is an inlet, or comes after one. */
export function wholesOf({ wholes }: Aggregator): Wholes {
  return wholes as Wholes;
}

/** The aggregator that events enter first. */
export function intakeOf({ window, aggregate }: Inlet): Aggregator {
  return window ?? aggregate;
}

/** The inlet that begins at a stage, which may be of an earlier definition. */
export function inletAt({ inlets }: Reach, { address }: Stage): Inlet | undefined {
  return inlets.find((inlet) => intakeOf(inlet).stateId === address);
}
