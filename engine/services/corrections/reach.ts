import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Periods } from '../../periods/periods';
import { streamsFrom } from '../../plan/scope';
import type { Aggregator } from '../../sessions/aggregator';
import type { Stage, Stream } from '../../streams/stream';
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
  /** The aggregates after those, each after the one that feeds it. */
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

/** Without `topologies` it has no taps. */
export function reachOf(root: Stream, topologies: readonly Topology[] = []): Reach {
  const reach: Reach = { root, inlets: [], later: [], unrevised: [], taps: [], revised: [], untouched: [] };
  const visit = (stream: Stream): void => {
    const [first] = aggregatorsOf(stream);
    const inlet = inletOf(stream);
    if (inlet) {
      const streams = streamsFrom(stream);
      const all = streams.flatMap(aggregatorsOf).filter(({ downstream }) => downstream.revisable);
      reach.inlets.push(inlet);
      reach.later.push(...all.filter((each) => each !== inlet.aggregate));
      reach.revised.push(...streams.filter(({ output }) => output.revisable));
      streams.filter(({ output }) => !output.revisable).forEach((each) => reach.untouched.push(asEvents(each)));
    } else if (first && stream.steps.some(({ aggregator, traits }) => aggregator === first && traits.closesByTime)) {
      reach.unrevised.push(first);
    } else if (first) {
      reach.untouched.push(withoutRevisions(first));
    } else {
      const readers = topologies.filter(({ streams }) => streams.includes(stream.name));
      reach.taps.push(...readers.map((topology) => ({ stream, topology })));
      reach.untouched.push(
        `The stream "${stream.name}" has no aggregate, so the events that it has passed on stay among its stored results.`
      );
      stream.branches.forEach(visit);
    }
  };
  visit(root);
  return reach;
}

export function withoutRevisions(aggregator: Aggregator): string {
  return `${nameOf(aggregator)} does not close by a period alone, so its sessions and all that follows them stay as they are.`;
}

function asEvents({ name }: Stream): string {
  return `The results of "${name}" cannot be revised. Its window or script takes each revision as one more event.`;
}

/** The periods of every aggregate that is reached. */
export function periodsIn({ inlets, later }: Reach): Periods[] {
  return [...inlets.map(({ periods }) => periods), ...later.flatMap(({ settings }) => settings.rules.periods ?? [])];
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
