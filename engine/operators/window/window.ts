import type { TimedBatch } from '../../batch/batch';
import { type Events, ObjectEvents } from '../../batch/events';
import { type Claim, timedItem } from '../../batch/item';
import { eventsFromLines } from '../../decode/json/kept';
import type { StreamContext } from '../../exchange/context';
import type { ReleaseReason } from '../../model/api/results';
import type { SessionView } from '../../model/api/sessions';
import { UNIT_NANOS, type WindowDefinition } from '../../model/definition/window';
import { windowPeriodOf } from '../../model/functions/window';
import { fixedPeriods, periodsOf } from '../../periods/periods';
import { periodShapeOf, writtenShapeOf } from '../../periods/shape';
import { SpanRules } from '../../periods/span-rules';
import { Waiting, ceilMs } from '../../periods/waiting';
import { RenamedValues } from '../../results/renamed-values';
import { Aggregator, type AggregatorSettings } from '../../sessions/aggregator';
import { OutgoingItems } from '../../sessions/outgoing';
import { NO_SLOT } from '../../sessions/table/rows';
import { Intake, type Session } from '../../sessions/table/session';
import { detach, groupText } from '../../values/grouping';
import { parseJson } from '../../values/json';
import type { Fields } from '../../values/value';
import type { Output, Setup, Upstream } from '../operator';

import type { EventBuffer, Extra } from './buffer';
import { batchesOfBuffer } from './buffered-batches';
import { Buffers } from './buffers';

type BufferSession = Session<Buffers>;

/** About what a small result takes, and so what a buffer's bytes are counted in. */
const RESULT_BYTES = 500;

function nanosOf(amount: number, { unit }: WindowDefinition): bigint {
  return BigInt(amount) * UNIT_NANOS[unit ?? 'nanoseconds'];
}

function settingsOf(
  definition: WindowDefinition,
  { stream, upstream, identityOf }: Setup
): AggregatorSettings<Buffers> {
  const { type, size, unit, distinctBy } = definition;
  const partitionBy = identityOf().keyOrder ?? definition.partitionBy;
  const length = type === 'time' ? nanosOf(size, definition) : undefined;
  const period = windowPeriodOf(definition);
  const periods = period ? periodsOf(period, stream.time.zone, definition) : length ? fixedPeriods(length) : undefined;
  return {
    kind: 'window',
    groupBy: partitionBy,
    period: length ? `${size} ${unit}` : null,
    rules: new SpanRules({ periods }),
    waiting: length ? new Waiting(upstream.onEventTime, definition, stream.time, ceilMs(length)) : new Waiting(false),
    alertAfter: definition.alertAfter,
    shape: {
      type,
      size: String(length ?? size),
      partitionBy,
      distinctBy,
      ...periodShapeOf(period, definition, stream.time),
    },
    written: writtenShapeOf(definition, stream.time),
    createStates: () => new Buffers(),
  };
}

function extraOf({ times, trails, scope }: TimedBatch, row: number, distinctValue: string | null): Extra | undefined {
  const lateFrom = times.lateFrom.length > 0 ? (times.lateFrom[row] ?? null) : null;
  const claims = trails.claims(row)?.map(([stateId, key]): Claim => [stateId, detach(key)]);
  if (claims || scope || trails.via) {
    return [lateFrom, distinctValue && detach(distinctValue), claims ?? [], scope ?? null, trails.via];
  }
  return lateFrom === null && distinctValue === null ? undefined : [lateFrom, distinctValue && detach(distinctValue)];
}

/** Buffers whole events, and releases each buffer as one batch. */
abstract class Window extends Aggregator<Buffers> {
  readonly reads: readonly string[];
  readonly downstream: Upstream;
  readonly outgoing = new OutgoingItems();

  constructor(
    protected readonly definition: WindowDefinition,
    setup: Setup
  ) {
    super(setup, settingsOf(definition, setup));
    const { partitionBy, distinctBy } = definition;
    this.reads = distinctBy === undefined ? partitionBy : [...partitionBy, distinctBy];
    this.downstream = setup.isLast
      ? { onEventTime: true, hasMeta: true, marksEnd: this.source.boundsMarkEnd, renamedValues: RenamedValues.NONE }
      : { ...setup.upstream, revisable: undefined, onEventTime: true, windows: this.settings.rules.periods };
  }

  /** Follows each event that a buffer takes. */
  protected abstract filled(session: BufferSession, context: StreamContext): void;

  process(batch: TimedBatch, out: Output, context: StreamContext): void {
    const { table } = this;
    const { events, times } = batch;
    const { states } = table.rows;
    const own = events.jsonSpans?.();
    this.eachRow(batch, this.readKeys(batch), out, context, (row) => {
      const distinctValue = this.distinctValueOf(events, row);
      const found = table.place(row, times.ms[row] as number, times.nanos[row] as number);
      const buffer = found === NO_SLOT ? undefined : states.at(found);
      if (distinctValue !== null && buffer?.distinctValues?.has(distinctValue)) {
        return out.dropCopy(batch, row);
      }
      const start = own?.spans[2 * row] ?? -1;
      const json =
        own && start >= 0 ? own.bytes.subarray(start, own.spans[2 * row + 1]) : Buffer.from(events.json(row));
      buffer?.checkRoom(json.length, this.setup.isLast ? context.maxResultLength : undefined);

      const slot = buffer ? found : this.open(row, times, context);
      const extra = extraOf(batch, row, distinctValue);
      this.admit(slot, row, times, context);
      states.add(buffer ?? states.at(slot), json, times.ms[row] as number, times.nanos[row] as number, extra);
      this.filled(table.at(slot), context);
    });
  }

  release(session: BufferSession, reason: ReleaseReason, context: StreamContext): void {
    const buffer = session.states.at(session.slot);
    if (this.setup.isLast) {
      const bounds = this.boundsOf(session);
      const events = buffer.texts().map((json) => this.currentOf(json));
      const meta = this.metaOf(session, { reason, bounds, content: () => events });
      const cost = session.states.bytesOf(session.slot) / RESULT_BYTES;
      this.outgoing.add(timedItem({ ...this.grouping.groupOf(session.key), events, meta }, bounds.start, bounds.end));
      this.close(session, 'released');
      return this.emitter.added(cost, context);
    }
    this.close(session, 'released');
    for (const batch of batchesOfBuffer(buffer, (from, to) => this.decode(buffer, from, to))) {
      this.setup.emit(batch, context);
    }
    this.setup.endBatch(context);
  }

  override costOf({ count }: BufferSession): number {
    return count;
  }

  override eventsOf({ states, slot }: BufferSession, from: number, to: number): Fields[] {
    return states
      .at(slot)
      .texts(from, to)
      .map((json) => parseJson(json) as Fields);
  }

  contentsOf({ states, slot }: BufferSession): Pick<SessionView, 'values' | 'buffer'> {
    const { type, size, distinctBy } = this.definition;
    const full = states.at(slot).releaseAtMs !== null;
    return { values: {}, buffer: { size: type === 'time' ? null : size, distinct: distinctBy !== undefined, full } };
  }

  convert(slot: number, from: Buffers, fromSlot: number): void {
    this.table.rows.states.load(slot, from.save(fromSlot), []);
  }

  protected keepsStatesOf(): boolean {
    return true;
  }

  /** A result that has waited here through an edit gets the value names of today. */
  private currentOf(json: string): Fields {
    return this.setup.upstream.renamedValues.apply(parseJson(json) as Fields);
  }

  private decode(buffer: EventBuffer, from: number, to: number): Events {
    return this.setup.upstream.renamedValues.isEmpty
      ? eventsFromLines(buffer.lines(from, to), to - from, this.setup.fieldsAhead())
      : new ObjectEvents(buffer.texts(from, to).map((json) => this.currentOf(json)));
  }

  private distinctValueOf(events: Events, row: number): string | null {
    const { distinctBy } = this.definition;
    const value = distinctBy === undefined ? undefined : events.column(distinctBy).value(row);
    return this.setup.isMissing(value) ? null : groupText(value, `"${distinctBy}"`);
  }
}

class CountWindow extends Window {
  protected filled(session: BufferSession, context: StreamContext): void {
    const { size, delaySize } = this.definition;
    if (session.count < size) {
      return;
    }
    if (delaySize === undefined) {
      return this.release(session, 'count', context);
    }
    session.states.at(session.slot).releaseAtMs = context.nowMs + ceilMs(nanosOf(delaySize, this.definition));
    this.table.reindex(session.slot, Intake.none, session.pinnedMs);
    this.schedule(session);
  }

  override endMs({ states, slot }: BufferSession): number {
    return states.at(slot).releaseAtMs ?? Infinity;
  }

  protected override expire(session: BufferSession, context: StreamContext): void {
    this.release(session, this.endMs(session) === Infinity ? 'timeout' : 'count', context);
  }
}

/** The buffers of one window share the latest of their timeouts, and so leave in the order in which they opened. */
class TimeWindow extends Window {
  /** By their start. */
  private readonly windows = new Map<bigint, { timeoutMs: number; sessions: number }>();

  protected filled(session: BufferSession): void {
    this.share(session, session.count === 1);
    if (session.count === 1) {
      this.schedule(session);
    }
  }

  override close(session: BufferSession, fate: 'released' | 'deleted'): void {
    const { start } = this.boundsOf(session);
    const window = this.windows.get(start);
    if (window && --window.sessions === 0) {
      this.windows.delete(start);
    }
    super.close(session, fate);
  }

  override reopen(session: BufferSession, context: StreamContext): void {
    super.reopen(session, context);
    this.share(session, true);
  }

  protected override prepareSessions(): void {
    super.prepareSessions();
    this.table.allSlots().forEach((slot) => this.share(this.table.at(slot), true));
  }

  protected override ownTimeoutMs(session: BufferSession): number {
    const shared = this.windows.get(this.boundsOf(session).start);
    return Math.max(super.ownTimeoutMs(session), shared?.timeoutMs ?? -Infinity);
  }

  private share(session: BufferSession, isNew: boolean): void {
    const { start } = this.boundsOf(session);
    const window = this.windows.get(start) ?? { timeoutMs: -Infinity, sessions: 0 };
    if (isNew && ++window.sessions === 1) {
      this.windows.set(start, window);
    }
    if (session.pinnedMs === null) {
      window.timeoutMs = Math.max(window.timeoutMs, super.ownTimeoutMs(session));
    }
  }
}

export function windowFunction(definition: WindowDefinition, setup: Setup): Aggregator<Buffers> {
  return definition.type === 'time' ? new TimeWindow(definition, setup) : new CountWindow(definition, setup);
}
