import type { Context } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import type { Allowance } from '../../results/allowance';
import type { BlockHead } from '../../store/store';
import type { KeptFacts, Recomputation, Setting } from '../../streams/kept/kept-state';
import type { Stream } from '../../streams/stream';
import { firstAbove } from '../../values/search';

import { type KeptBatch, type LoadedRecords, batchesIn } from './batches';
import { GroupFilter, type WantedGroup } from './group-filter';
import { Marks } from './marks';
import type { Round } from './passage';
import { type OpenSegment, Shelf } from './segments';
import { type Staging, Stagings } from './settings';

/** A segment's text is held in pages, whole, and as a string. */
const COPIES = 3;

export type KeptContext = Pick<Context, 'store' | 'sandbox' | 'clock'>;

export interface ScanOptions {
  /** `met`: each event is read by the definition and tables by which it counts now. */
  as: 'met' | 'today';
  /** The event times from one up to the other. */
  fromMs?: number | undefined;
  toMs?: number | undefined;
  /** Events of other groups may be left out. */
  groups?: readonly WantedGroup[] | undefined;
  /** Only the events with these numbers, ascending. */
  only?: Float64Array | undefined;
  /** Only segments with an event that is or was retracted are read. */
  isOfRetracted?: boolean | undefined;
  /** Also the events that counted nowhere, which have no place in the index if functions make their time. */
  wantsAll?: boolean | undefined;
  /** No segment is passed over for its times, which are those of the aggregators, and need not be those of a stream's end. */
  readsAllTimes?: boolean | undefined;
  /** Fields that are wanted as columns, besides those that the stream reads. */
  fields?: readonly string[] | undefined;
  memory?: Allowance | undefined;
}

/** What is to be read of one segment. Under `as: 'met'` an event may be in several parts, each for other times. */
export interface ScannedSegment {
  /** The number that the scan has got to. */
  last: number;
  hasFates: boolean;
  parts: Array<{ staging: Staging; round: Round; batches(): Iterable<KeptBatch> }>;
}

type Range = readonly [fromMs: number, toMs: number];

/** A setting, and the events of a segment that go through it. */
interface Reading {
  setting: Setting;
  isAsMet: boolean;
  after: number;
  upTo: number;
  /** They count only within this, and not within those. */
  range: Range;
  except: Range[];
}

function rangeOf({ fromMs, toMs }: Pick<ScanOptions, 'fromMs' | 'toMs'> | Recomputation): Range {
  return [fromMs ?? -Infinity, toMs ?? Infinity];
}

/** The key of the timing that read the times in this head. */
function timingIn({ timings }: KeptFacts, { last }: BlockHead): string | undefined {
  return timings.findLast(([after]) => after < last)?.[1];
}

function timeTest({ range: [from, to], except }: Reading): Round['hasTime'] {
  return (ms) =>
    ms >= from && ms < to && (except.length === 0 || except.every(([start, end]) => ms < start || ms >= end));
}

/** Finds kept events by time, group or number, and says by which setting each is to be read. */
export class KeptScan {
  readonly shelf: Shelf;
  private readonly stagings: Stagings;
  private readonly filters = new WeakMap<Staging, GroupFilter>();
  private heldBytes = 0;

  constructor(
    context: KeptContext,
    hosted: Hosted,
    root: Stream,
    private readonly options: ScanOptions
  ) {
    this.shelf = new Shelf(context.store, hosted, root);
    this.stagings = new Stagings(context, hosted, root.id, options.fields);
  }

  async *segments(after: number, upTo: number): AsyncGenerator<ScannedSegment> {
    if (upTo <= after) {
      return;
    }
    const { options, stagings, shelf } = this;
    const { facts } = shelf.root.record.kept;
    const [fromMs, toMs] = rangeOf(options);
    const recomputations = facts.recomputations.filter(
      (each) => options.as === 'met' && rangeOf(each)[0] < toMs && rangeOf(each)[1] > fromMs
    );
    // These settings may read other times in an event than its segment's head shows.
    const others = options.as === 'today' ? [stagings.today] : recomputations.map(({ setting }) => setting);
    const timings: Array<string | null> = [];
    for (const setting of others) {
      timings.push(this.trustedTiming(await stagings.of(setting)));
    }
    const marks = await Marks.read(shelf, after, upTo);
    const mayHold = (head: BlockHead): boolean =>
      (options.readsAllTimes === true ||
        (head.toMs >= fromMs && head.fromMs < toMs) ||
        timings.some((key) => key !== timingIn(facts, head))) &&
      this.wantsAnyOf(head.last - head.count + 1, head.last) &&
      (!options.isOfRetracted || marks.hasAny('retracted', head.last - head.count + 1, head.last));

    const load = async (segment: OpenSegment, done: number): Promise<ScannedSegment> => {
      const { setting, hasFates } = segment.stored;
      const scanned: ScannedSegment = { last: Math.min(upTo, segment.head.last), hasFates, parts: [] };
      stagings.keepOnly([setting, ...others]);
      this.hold(0);
      for (const reading of this.readingsOf(setting, done, scanned.last, recomputations)) {
        const staging = await stagings.of(reading.setting);
        const loaded = await this.load(segment, reading, staging, marks);
        if (loaded) {
          const met = await stagings.stagesMet(setting, staging);
          const round = { met, isAsMet: reading.isAsMet, hasTime: timeTest(reading) };
          scanned.parts.push({ staging, round, batches: () => batchesIn(loaded, staging.reader) });
        }
      }
      return scanned;
    };
    yield* shelf.visit({ after, upTo, mayHold, load });
  }

  dispose(): void {
    this.stagings.keepOnly([]);
    this.hold(0);
  }

  private wantsAnyOf(first: number, last: number): boolean {
    const { only } = this.options;
    return !only || (only[firstAbove(only, first - 1)] ?? Infinity) <= last;
  }

  private trustedTiming({ timing }: Staging): string | null {
    const { readsAllTimes, wantsAll } = this.options;
    return readsAllTimes || (wantsAll && timing.reader === undefined) ? null : timing.key;
  }

  private hold(bytes: number): void {
    this.options.memory?.take(bytes);
    this.options.memory?.give(this.heldBytes);
    this.heldBytes = bytes;
  }

  /** For each number and time, the latest recomputation that took the event decides, or else what it met when it came. */
  private *readingsOf(
    met: Setting,
    after: number,
    upTo: number,
    recomputations: readonly Recomputation[]
  ): Generator<Reading> {
    const [from, to] = rangeOf(this.options);
    if (this.options.as === 'today') {
      return yield { setting: this.stagings.today, isAsMet: false, after, upTo, range: [from, to], except: [] };
    }
    const cuts = recomputations.map((each) => each.upTo).filter((number) => number > after && number < upTo);
    let start = after;
    for (const end of [...new Set(cuts), upTo].sort((one, other) => one - other)) {
      const layers = [
        { setting: met, fromMs: null, toMs: null, upTo },
        ...recomputations.filter((each) => each.upTo >= end),
      ];
      for (const [index, layer] of layers.entries()) {
        const range: Range = [Math.max(from, layer.fromMs ?? from), Math.min(to, layer.toMs ?? to)];
        const except = layers.slice(index + 1).map(rangeOf);
        if (!except.some(([first, last]) => first <= range[0] && last >= range[1])) {
          yield { setting: layer.setting, isAsMet: index === 0, after: start, upTo: end, range, except };
        }
      }
      start = end;
    }
  }

  private async load(
    segment: OpenSegment,
    { after, upTo, range: [from, to] }: Reading,
    staging: Staging,
    marks: Marks
  ): Promise<LoadedRecords | undefined> {
    const { first, stored } = segment;
    const { groups } = this.options;
    if (stored.timing === this.trustedTiming(staging) && (stored.toMs < from || stored.fromMs >= to)) {
      return undefined;
    }
    let chosen: Uint8Array | undefined;
    if (groups) {
      const filter = this.filters.get(staging) ?? new GroupFilter(staging, groups);
      this.filters.set(staging, filter);
      chosen = filter.choose(segment);
    }
    if (chosen?.includes(1) === false) {
      return undefined;
    }
    this.hold(this.heldBytes + COPIES * stored.bytes);
    const isWanted = (number: number): boolean => number > after && number <= upTo && this.wantsAnyOf(number, number);
    const records = await segment.records(chosen, (place) => isWanted(first + place));
    return { ...records, first, notes: segment.directory.notes, standings: marks.standingsIn(segment) };
  }
}
