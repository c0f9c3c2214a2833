import type { Batch, TimedBatch } from '../../batch/batch';
import { Faults } from '../../batch/faults';
import type { StreamContext } from '../../exchange/context';
import type { FunctionSettings } from '../../model/definition/functions';
import { DAY_MS } from '../../model/duration';
import { streamsTo } from '../../plan/ways';
import { Archive } from '../../state/archive';
import { DefinitionFault } from '../../values/errors';
import { Grouping } from '../../values/grouping';
import type { Fields } from '../../values/value';
import type { Output, Recall, Setup, StatefulFunction, Upstream } from '../operator';

import { ArrivalOrder } from './arrival-order';
import { LastValues } from './last-values';
import { Judge } from './judge';
import { Deadband, type ReadingLevel } from './deadband';
import { LiveOrder } from './live/live-order';
import { ReadingEmitter } from './live/reading-emitter';
import { ReadingFiles } from './live/reading-files';
import { ReadingResults } from './reading-results';
import type { ReadingOrder } from './compared-reading';
import { SortedOrder } from './sorted-order';

/** Readings are kept for this long even where no result is. */
const LEAST_LIFE_MS = DAY_MS;

/** It takes events and a script's records. It could not put a revision in its place, or keep states and buffers whole. */
function refuseUnfitInput({ host, upstream }: Setup): void {
  const way = streamsTo(host).flatMap(({ steps }) => steps);
  const holder = way.find(({ traits }) => traits.holdsSessions && !traits.results?.isOpen);
  if (holder) {
    throw new DefinitionFault(
      `it cannot follow "${holder.name}", since it takes single events, and no results or buffers that later events ` +
        'may add to. Put it before that function'
    );
  }
  const reviser = way.findLast(({ traits }) => traits.comparesEvents || traits.holdsSessions);
  if (reviser && (upstream.revisable || (reviser.traits.comparesEvents && upstream.hasMeta))) {
    throw new DefinitionFault(
      `on event time it cannot follow "${reviser.name}", since a late reading may withdraw what that has passed. ` +
        'Give each a branch of its own'
    );
  }
}

/** Passes an event only when its value has moved from the last one that its group passed. */
export class ChangeFilter implements StatefulFunction {
  readonly reads: readonly string[];
  readonly downstream: Upstream;
  journal!: LastValues;
  archives!: readonly Archive[];
  backlog: LiveOrder | undefined;
  private order!: ReadingOrder;
  private sorted: SortedOrder | undefined;
  private readonly grouping: Grouping;
  private readonly deadband: Deadband;
  /** Those that a withdrawal still shows. */
  private readonly keptFields: readonly string[];

  constructor(
    private readonly settings: FunctionSettings['changes'],
    private readonly setup: Setup
  ) {
    refuseUnfitInput(setup);
    const { field, deadband } = settings;
    const { upstream, host, isOffline } = setup;
    const { onEventTime } = upstream;
    const by = setup.identityOf().keyOrder ?? settings.by;
    const identity = JSON.stringify([by, field, onEventTime]);
    const stateId = setup.stateIdOf([identity]);
    this.reads = [...by, field];
    this.grouping = new Grouping(by);
    this.deadband = new Deadband(field, deadband, setup.isMissing);
    this.keptFields = [...by, ...streamsTo(host).flatMap(({ definition }) => definition.time.field ?? [])];
    this.keepIn(
      new LastValues(stateId, this.grouping),
      onEventTime && !isOffline ? [new Archive(setup.stateIdOf([identity, 'archive']))] : []
    );

    const revisable = { stateId, groupBy: by, fields: [], changed: [], isRetimed: false, leastLifeMs: LEAST_LIFE_MS };
    this.downstream = onEventTime ? { ...upstream, hasMeta: true, revisable: this.backlog && revisable } : upstream;
  }

  get groupCount(): number {
    return this.journal.size;
  }

  keyOf(data: Fields): string {
    return this.grouping.keyOf(data);
  }

  check(batch: Batch, faults: Faults): void {
    this.read(batch, faults);
  }

  process(batch: TimedBatch, out: Output, context: StreamContext): void {
    const { order, journal } = this;
    const faults = new Faults();
    const levels = this.read(batch, faults);
    batch.rows.forEach((row, at) => {
      const level = levels[at];
      const reason =
        faults.reasonFor(row) ??
        (level === undefined ? out.countFiltered(1) : order.add(journal.of(row), level, batch, row));
      if (typeof reason === 'string') {
        order.flush(batch, context);
        out.reject(batch, row, reason);
      }
    });
    order.flush(batch, context);
  }

  *drain(context: StreamContext): Generator<void> {
    yield* this.sorted?.drain(context) ?? [];
  }

  get holdsReadings(): boolean {
    return this.backlog?.holdsAny ?? false;
  }

  *releaseHeld(contextOf: () => StreamContext): Generator<void> {
    yield* this.backlog?.releaseHeld(contextOf) ?? [];
  }

  addRecall(recall: Recall): void {
    this.backlog?.addRecall(recall);
  }

  adopt(previous: this): void {
    this.keepIn(previous.journal, previous.archives);
  }

  dispose(): void {
    this.sorted?.sorter.close();
  }

  private keepIn(groups: LastValues, archives: readonly Archive[]): void {
    const { setup } = this;
    const { onEventTime, hasMeta, marksEnd } = setup.upstream;
    const judge = new Judge(groups, this.deadband, setup.tally);
    const source = { stateId: groups.stateId, stream: setup.stream.name, function: setup.name, onEventTime, marksEnd };
    const events = new ReadingResults(source, hasMeta);
    const files = archives[0] && new ReadingFiles(archives[0]);
    [this.journal, this.archives] = [groups, archives];
    this.backlog =
      files && new LiveOrder(judge, files, new ReadingEmitter(events, files, this.keptFields, setup), setup);
    this.sorted = onEventTime && !files ? new SortedOrder(judge, events, setup) : undefined;
    this.order = this.backlog ?? this.sorted ?? new ArrivalOrder(judge, setup);
  }

  /** The values of the batch's rows, in their order. It reads their keys too. */
  private read(batch: Batch, faults: Faults): Array<ReadingLevel | undefined> {
    const column = batch.events.column(this.settings.field);
    const levels: Array<ReadingLevel | undefined> = [];
    this.journal.keys.read(batch, faults);
    for (const row of batch.rows) {
      try {
        levels.push(this.deadband.read(column.value(row)));
      } catch (error) {
        levels.push(undefined);
        faults.add(row, error);
      }
    }
    return levels;
  }
}
