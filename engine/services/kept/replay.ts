import type { Context } from '../../partition/context';
import type { Hosted } from '../../partition/hosted';
import { keyOfSetting } from '../../partition/kept/setting';
import type { BlockHead } from '../../store/store';
import { timingOf } from '../../streams/kept/index-plan';
import type { KeptFacts, Recomputation, Setting } from '../../streams/kept/kept-state';
import type { Stream } from '../../streams/stream';

import { type LoadedRecords, batchesIn } from './batches';
import { lastKept, refuseWithoutFates } from './coverage';
import { GroupFilter, type WantedGroup } from './group-filter';
import { Marks } from './marks';
import { Passage, type ReplaySink, type Supposition } from './passage';
import { type OpenSegment, Shelf } from './segments';
import { type Staging, Stagings } from './settings';

export type { ReplaySink, WantedGroup };

export type KeptContext = Pick<Context, 'store' | 'sandbox' | 'clock'>;

export interface ReplayOptions extends Supposition {
  /** `met`: each event goes through the definition and tables by which it counts now. */
  as: 'met' | 'today';
  /** The event times from one up to the other. */
  fromMs?: number | undefined;
  toMs?: number | undefined;
  /** Events of other groups may be left out. */
  groups?: readonly WantedGroup[] | undefined;
}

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

type Range = readonly [fromMs: number, toMs: number];

function rangeOf({ fromMs, toMs }: Pick<ReplayOptions, 'fromMs' | 'toMs'> | Recomputation): Range {
  return [fromMs ?? -Infinity, toMs ?? Infinity];
}

/** The key of the timing that read the times in this head. */
export function timingIn({ timings }: KeptFacts, { last }: BlockHead): string | undefined {
  return timings.findLast(([after]) => after < last)?.[1];
}

/** Sends a stream's kept events through its own functions again, in the order in which they came, each once. */
export class Replay {
  private readonly shelf: Shelf;
  private readonly stagings: Stagings;
  private readonly todaysTiming: string;
  private readonly tools = new WeakMap<Staging, { passage: Passage; filter: GroupFilter | undefined }>();

  constructor(
    private readonly context: KeptContext,
    hosted: Hosted,
    root: Stream,
    private readonly options: ReplayOptions,
    private readonly sink: ReplaySink
  ) {
    this.shelf = new Shelf(context.store, hosted, root);
    this.stagings = new Stagings(context, hosted, root.id);
    this.todaysTiming = timingOf(root, this.stagings.today).key;
  }

  /** Each step takes one batch, or passes over a segment, and gives the number that it has got to. */
  async *run({ after = 0, upTo = lastKept(this.shelf.hosted, this.shelf.root) } = {}): AsyncGenerator<number> {
    if (upTo <= after) {
      return;
    }
    const { facts } = this.shelf.root.record.kept;
    const recomputations = this.options.as === 'met' ? facts.recomputations.filter((each) => this.overlaps(each)) : [];
    const recomputed = recomputations.map(({ setting }) => setting);
    const timings = await Promise.all(
      [...new Map(recomputed.map((setting) => [keyOfSetting(setting), setting])).values()].map((setting) =>
        this.stagings.of(setting).then(({ timing }) => timing.key)
      )
    );
    const wantedTimings = this.options.as === 'today' ? [this.todaysTiming] : timings;
    const [fromMs, toMs] = rangeOf(this.options);
    const marks = await Marks.read(this.shelf, after, upTo);
    const segments = this.shelf.visit({
      after,
      upTo,
      mayHold: (head) =>
        (head.toMs >= fromMs && head.fromMs < toMs) || wantedTimings.some((key) => key !== timingIn(facts, head)),
      load: async (segment, done) => {
        refuseWithoutFates(segment.stored.hasFates);
        this.stagings.keepOnly([this.stagings.today, segment.stored.setting, ...recomputed]);
        const loads: Array<[Reading, Staging, LoadedRecords | undefined]> = [];
        for (const reading of this.readingsOf(segment, done, Math.min(upTo, segment.head.last), recomputations)) {
          const staging = await this.stagings.of(reading.setting);
          loads.push([reading, staging, await this.load(segment, reading, staging, marks)]);
        }
        const { owners } = await this.stagings.recordOf(segment.stored.setting);
        return { loads, met: new Set(Object.values(owners)), last: Math.min(upTo, segment.head.last) };
      },
    });
    for await (const { loads, met, last } of segments) {
      for (const [{ isAsMet, range, except }, staging, loaded] of loads) {
        const [from, to] = range;
        const hasTime = (ms: number): boolean =>
          ms >= from && ms < to && (except.length === 0 || except.every(([start, end]) => ms < start || ms >= end));
        for (const batch of loaded ? batchesIn(loaded, staging.reader) : []) {
          this.toolsOf(staging).passage.run(batch, { met, isAsMet, hasTime });
          yield batch.numbers.at(-1) as number;
        }
      }
      yield last;
    }
  }

  dispose(): void {
    this.stagings.keepOnly([]);
  }

  private overlaps(recomputation: Recomputation): boolean {
    const [[from, to], [start, end]] = [rangeOf(this.options), rangeOf(recomputation)];
    return start < to && end > from;
  }

  /** For each number and time, the latest recomputation that took the event decides, or else what it met when it came. */
  private *readingsOf(
    { stored }: OpenSegment,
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
        { setting: stored.setting, fromMs: null, toMs: null, upTo },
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
    if (stored.timing === staging.timing.key && (stored.toMs < from || stored.fromMs >= to)) {
      return undefined;
    }
    const { filter } = this.toolsOf(staging);
    const chosen = filter && new Uint8Array(stored.count);
    filter?.choose(segment, chosen as Uint8Array);
    if (chosen?.includes(1) === false) {
      return undefined;
    }
    const records = await segment.records(chosen, (place) => first + place > after && first + place <= upTo);
    return { ...records, first, notes: segment.directory.notes, standings: marks.standingsIn(segment) };
  }

  private toolsOf(staging: Staging): { passage: Passage; filter: GroupFilter | undefined } {
    const { options, sink, context } = this;
    const tools = this.tools.get(staging) ?? {
      passage: new Passage(staging, sink, options, context.clock.nowMs()),
      filter: options.groups && new GroupFilter(staging, options.groups),
    };
    this.tools.set(staging, tools);
    return tools;
  }
}
