import { type TimedBatch, batchesOf } from '../../batch/batch';
import type { TimedItem } from '../../batch/item';
import type { Holder } from '../../operators/aggregate/wholes/holders';
import type { Held } from '../../operators/aggregate/wholes/members';
import { rebuilt } from '../../operators/aggregate/wholes/rebuilding';
import { emptied, fieldsOf } from '../../operators/aggregate/wholes/totals';
import { type Whole, boundsOf } from '../../operators/aggregate/wholes/whole';
import type { Wholes } from '../../operators/aggregate/wholes/wholes';
import type { Revisable } from '../../operators/operator';
import { resultsLedger } from '../../partition/ledgers';
import { streamsTo, suppliesOf } from '../../plan/ways';
import { Notes } from '../../results/notes';
import type { Part, StreamResult } from '../../results/result';
import { keyAlong, startMsOf } from '../../results/result-key';
import type { Aggregator } from '../../sessions/aggregator';
import { numberOf } from '../../sessions/selection';
import { withdrawalOf } from '../../streams/revisions/sinks';
import type { Stage, Stream } from '../../streams/stream';
import { msToNanos } from '../../time/instant';
import type { Fields } from '../../values/value';
import { type ReadContext, StoredResults } from '../results/results';

import { type Amendment, totalsOf } from './amendment';
import { inSlices, sessionsIn, startsIn } from './cells';
import { aggregatorsIn, wholesOf } from './reach';
import { holds, inclusive } from './span';

function withdrawalOfStored(
  { data: { meta: stored, ...data }, time, part }: StreamResult,
  changes: Fields,
  source: Revisable
): TimedItem {
  const { late: _late, ...meta } = stored as Fields;
  const [revision, count] = [Number(meta.revision ?? 1), Number(meta.count)];
  const emptyPart = (): Part | undefined =>
    part && {
      ...part,
      states: emptied({ count, first: time, last: time, recipe: part.recipe, states: part.states }).states,
    };
  const { groupBy } = part?.recipe ?? source;
  return withdrawalOf({ revision, time, data, count }, { meta: { ...meta, ...changes }, groupBy, emptyPart }).item;
}

/**
 * Clears away what earlier definitions have left in the periods of a recomputation: the results of an aggregate that has
 * been removed or replaced, or that another follows now. No revision will come to take their place.
 */
export class Leftovers {
  /** The stored results that it cannot withdraw, since they have no key. */
  keyless = 0;
  /** By aggregate: the keys of its wholes in the span, and its newest session when they were read. */
  private readonly known = new Map<Aggregator, { keys: Set<string>; lastId: number }>();

  constructor(
    private readonly amendment: Amendment,
    private readonly read: ReadContext
  ) {}

  /** Spares reading them again. */
  noteWholes(aggregate: Aggregator, wholes: readonly Whole[]): { keys: Set<string>; lastId: number } {
    const known = { keys: new Set(wholes.map(({ key }) => key)), lastId: aggregate.table.lastId };
    this.known.set(aggregate, known);
    return known;
  }

  /** Takes the inputs out of a later aggregate that the one before it has not given. */
  async sweepInputs(aggregate: Aggregator): Promise<void> {
    const { bench, span, context, reason } = this.amendment;
    const wholes = wholesOf(aggregate);
    const { members } = wholes;
    const source = aggregate.setup.upstream.revisable;
    if (!members || !source) {
      return;
    }
    const { stream, index } = bench.hosted.solution.stages.get(aggregate.stateId) as Stage;
    const isLeftover = await this.leftoverTest(stream, index);
    // An input that is not on file may be another source's.
    const hasAllSources = suppliesOf(stream, index).every(({ maker }) => this.isCorrected(maker?.aggregator));
    const open = Array.from(sessionsIn(aggregate, span), (session): Holder => {
      const period = aggregate.settings.rules.periodOf(session)?.interval;
      return { ...totalsOf(aggregate, session), session: session.id, group: session.key, period };
    });
    const released = await bench.load(wholes.files.within(inclusive(span)));
    const holders = [...released.filter(({ count }) => count > 0), ...open];
    const withdraw = (earlier: Whole): void =>
      wholes.restate([{ ...earlier, earlier, totals: undefined }], reason, context);
    // No revision comes to free these from what they have met.
    await inSlices(bench, released, (whole) => whole.count === 0 && withdraw(whole));
    const held = await bench.load(members.heldBy(holders));
    const isWhollyCovered = (holder: Holder): boolean =>
      (span.fromMs === -Infinity && span.toMs === Infinity) ||
      (!source.isRetimed && startsIn(span, holder) && startsIn(span, { period: undefined, first: holder.last }));

    await inSlices(bench, holders, (holder) => {
      const { inputs } = held.get(holder.session) as Held;
      const staying = inputs.filter(({ key }) => !isLeftover(key));
      if (
        staying.length === holder.count ||
        (inputs.length < holder.count && !(hasAllSources && isWhollyCovered(holder)))
      ) {
        return;
      }
      inputs.forEach((each) => isLeftover(each.key) && members.put({ ...each, data: undefined }, context.steadyMs));
      const totals = rebuilt(wholes.recipes.today, holder, staying, false);
      const { tally } = aggregate.setup;
      tally.replaced += holder.count - totals.count;
      if ('key' in holder) {
        tally.released -= holder.count - totals.count;
        wholes.restate(
          [{ ...holder, earlier: holder as Whole, totals: totals.count > 0 ? totals : undefined }],
          reason,
          context
        );
      } else {
        wholes.host.rewrite(holder.session, totals, context);
      }
    });
  }

  /** Withdraws the stored results of a stream that its aggregate does not know. */
  async sweepResults(stream: Stream): Promise<void> {
    const { bench, span, context, reason } = this.amendment;
    const source = stream.output.revisable as Revisable;
    const isLeftover = await this.leftoverTest(stream);
    const makers = suppliesOf(stream).map(({ maker }) => maker?.aggregator);
    const { host } = wholesOf(makers.find((maker) => maker?.wholes) as Aggregator);
    const [from, to] = [span.fromMs, span.toMs].map((ms) =>
      Number.isFinite(ms) && !source.isRetimed ? msToNanos(ms) : undefined
    );
    const withdrawn = new Map<string, TimedItem>();
    const stored = await StoredResults.open(this.read, bench.hosted, stream.name);
    for await (const { block, rows } of stored.scan({ from, to }, 0, Math.min(stored.end, this.endOf(stream)))) {
      const keys = rows.length > 0 ? block.column('meta.key') : undefined;
      const items = Array.from(rows).flatMap((row) => {
        const key = keys?.value(row);
        this.keyless += typeof key === 'string' ? 0 : 1;
        if (typeof key !== 'string' || !isLeftover(key)) {
          return [];
        }
        const item = withdrawalOfStored(block.result(row), { id: host.newId().id, reason }, source);
        withdrawn.set(key, item);
        return item;
      });
      stream.record.results += items.length;
      for (const batch of batchesOf(items)) {
        context.exchange.send(stream.address, { kind: 'results', batch: batch as TimedBatch }, context);
      }
      await bench.pause();
    }
    await (withdrawn.size > 0 && this.noteWithdrawn(stream, withdrawn));
  }

  /** An aggregate that made them and now feeds another must know, in case that other is removed again. */
  private async noteWithdrawn(stream: Stream, withdrawn: ReadonlyMap<string, TimedItem>): Promise<void> {
    const { bench, context } = this.amendment;
    const aggregators = streamsTo(stream).flatMap(({ steps }) => steps.flatMap(({ aggregator }) => aggregator ?? []));
    for (const aggregate of aggregators.filter(({ wholes }) => wholes)) {
      const { files } = aggregate.results as Wholes;
      await inSlices(bench, await this.resultsOf(aggregate), (whole) => {
        const notes = new Notes(files.archive.dictionary, [...whole.notes]);
        for (const via of new Set(['', ...notes.waysTo(stream.site)])) {
          const { data: { meta, ...data } = {}, time } = withdrawn.get(keyAlong(whole.key, via)) ?? {};
          if (time !== undefined) {
            const { revision } = meta as { revision: number };
            notes.keepOwn(() => fieldsOf(whole.group, whole), boundsOf(whole).start, whole.count);
            notes.along(via).setSent(stream.site, { revision, time, data, count: null });
            files.put({ ...whole, notes: notes.entries }, context.steadyMs);
          }
        }
      });
    }
  }

  private endOf(stream: Stream): number {
    return this.amendment.bench.hosted.ledgerEnd(resultsLedger(stream));
  }

  private isCorrected(maker: Aggregator | undefined): maker is Aggregator {
    return maker?.wholes !== undefined && aggregatorsIn(this.amendment.reach).includes(maker);
  }

  private resultsOf({ results }: Aggregator): Promise<Whole[]> {
    return this.amendment.bench.load((results as Wholes).files.within(inclusive(this.amendment.span)));
  }

  /**
   * For what has come to a function, or to the stream's end, once its sources have handed on all that they will. A key
   * tells the way that it came. What has come by one that the correction does not reach is left alone.
   */
  private async leftoverTest(stream: Stream, index?: number): Promise<(key: string) => boolean> {
    const tests = new Map<string, (key: string) => boolean>();
    for (const { maker: step, via } of suppliesOf(stream, index)) {
      const maker = step?.aggregator;
      tests.set(keyAlong('', via), this.isCorrected(maker) ? await this.ownershipTest(maker) : () => true);
    }
    return (key) => {
      const own = keyAlong(key, '');
      return !tests.get(key.slice(own.length))?.(own) && holds(this.amendment.span, startMsOf(key) ?? NaN);
    };
  }

  private async ownershipTest(maker: Aggregator): Promise<(key: string) => boolean> {
    const { keys, lastId } = this.known.get(maker) ?? this.noteWholes(maker, await this.resultsOf(maker));
    return (key) => keys.has(key) || (numberOf(maker, key.slice(0, key.lastIndexOf('_'))) ?? 0) > lastId;
  }
}
