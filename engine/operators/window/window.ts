import type { Outcome } from '../row-by-row';
import { type TimedItem, timedItem } from '../../batch/item';
import type { ReleaseReason } from '../../model/api/results';
import type { SessionView } from '../../model/api/sessions';
import { UNIT_NANOS, type WindowDefinition } from '../../model/definition/window';
import { Aggregator, type AggregatorSettings } from '../../sessions/aggregator';
import { placementOf } from '../../sessions/placement';
import { Intake, type Session } from '../../sessions/session';
import { SpanRules } from '../../periods/span-rules';
import { Waiting, ceilMs } from '../../periods/waiting';
import { RenamedValues } from '../../results/renamed-values';
import type { Turn } from '../../streams/item';
import { fixedPeriods } from '../../periods/periods';
import { type FieldReader, fieldReader } from '../../values/fields';
import { groupText } from '../../values/grouping';
import { stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';

import { EventBuffer } from './buffer';
import type { Setup, Upstream } from '../operator';

type BufferSession = Session<EventBuffer>;

function nanosOf(amount: number, { unit }: WindowDefinition): bigint {
  return BigInt(amount) * UNIT_NANOS[unit ?? 'nanoseconds'];
}

function settingsOf(definition: WindowDefinition, { stream, upstream, identityOf }: Setup): AggregatorSettings {
  const { type, size, unit, distinctBy } = definition;
  const partitionBy = identityOf().keyOrder ?? definition.partitionBy;
  const length = type === 'time' ? nanosOf(size, definition) : undefined;
  return {
    kind: 'window',
    groupBy: partitionBy,
    period: length ? `${size} ${unit}` : null,
    rules: new SpanRules({ periods: length ? fixedPeriods(length) : undefined }),
    waiting: length ? new Waiting(upstream.onEventTime, definition, stream.time, ceilMs(length)) : new Waiting(false),
    shape: { type, size: String(length ?? size), partitionBy, distinctBy, 'time.field': stream.time.field },
  };
}

/** Buffers whole events, and releases each buffer as one batch. */
abstract class Window extends Aggregator<EventBuffer> {
  readonly reads: readonly string[];
  readonly downstream: Upstream;
  readonly codec = EventBuffer.codec;
  private readonly readDistinct: FieldReader | undefined;

  constructor(
    protected readonly definition: WindowDefinition,
    setup: Setup
  ) {
    super(setup, settingsOf(definition, setup));
    const { partitionBy, distinctBy } = definition;
    this.reads = distinctBy === undefined ? partitionBy : [...partitionBy, distinctBy];
    this.readDistinct = distinctBy === undefined ? undefined : fieldReader(distinctBy);
    this.downstream = setup.isLast
      ? { onEventTime: true, hasMeta: true, renamedValues: RenamedValues.NONE }
      : { ...setup.upstream, onEventTime: true, windows: this.settings.rules.periods };
  }

  /** Follows each event that a buffer takes. */
  protected abstract filled(session: BufferSession, turn: Turn): void;

  take(item: TimedItem, turn: Turn): Outcome {
    const key = this.grouping.keyOf(item.data);
    const distinctValue = this.distinctValueOf(item.data);
    const found = placementOf(this.table, this.settings.rules, key, item.time);
    if (distinctValue !== null && found?.session.state.holds(distinctValue)) {
      return 'duplicate';
    }
    const json = stringifyJson(item.data);
    found?.session.state.checkRoom(json, this.setup.isLast ? turn.maxResultLength : undefined);

    const placement = found ?? { session: this.open(key, item.time, new EventBuffer(), turn) };
    this.admit(placement, item, turn);
    placement.session.state.add(json, item, distinctValue);
    this.filled(placement.session, turn);
    return 'held';
  }

  release(session: BufferSession, reason: ReleaseReason, turn: Turn): void {
    const { renamedValues } = this.setup.upstream;
    this.close(session, 'released');
    if (this.setup.isLast) {
      const bounds = this.boundsOf(session);
      const events = Array.from(session.state.data(), (event) => renamedValues.apply(event));
      const data = {
        ...this.grouping.groupOf(session.key),
        events,
        meta: this.metaOf(session, reason, bounds, events),
      };
      this.emit(timedItem(data, bounds.start, bounds.end), turn);
    } else {
      for (const item of session.state.items()) {
        item.data = renamedValues.apply(item.data);
        this.emit(item, turn);
      }
      this.setup.endBatch(turn);
    }
  }

  override costOf({ count }: BufferSession): number {
    return count;
  }

  contentsOf({ state }: BufferSession): Pick<SessionView, 'values' | 'buffer'> {
    const { type, size, distinctBy } = this.definition;
    const full = state.releaseAtMs !== null;
    return { values: {}, buffer: { size: type === 'time' ? null : size, distinct: distinctBy !== undefined, full } };
  }

  private distinctValueOf(data: Fields): string | null {
    const value = this.readDistinct?.(data);
    return this.setup.isMissing(value) ? null : groupText(value, `"${this.definition.distinctBy}"`);
  }
}

class CountWindow extends Window {
  protected filled(session: BufferSession, turn: Turn): void {
    const { size, delaySize } = this.definition;
    if (session.count < size) {
      return;
    }
    if (delaySize === undefined) {
      return this.release(session, 'count', turn);
    }
    session.state.releaseAtMs = turn.nowMs + ceilMs(nanosOf(delaySize, this.definition));
    this.table.reindex(session, Intake.none, session.pinnedMs);
    this.schedule(session);
  }

  override endMs({ state }: BufferSession): number {
    return state.releaseAtMs ?? Infinity;
  }

  protected override expire(session: BufferSession, turn: Turn): void {
    this.release(session, session.state.releaseAtMs === null ? 'timeout' : 'count', turn);
  }
}

/** The buffers of one window share the latest of their timeouts, and so leave in the order in which they opened. */
class TimeWindow extends Window {
  private readonly windows = new Map<bigint | undefined, { timeoutMs: number; ids: Set<number> }>();

  protected filled(session: BufferSession): void {
    this.share(session);
    if (session.count === 1) {
      this.schedule(session);
    }
  }

  override close(session: BufferSession, fate: 'released' | 'deleted'): void {
    const window = this.windows.get(session.limit);
    if (window?.ids.delete(session.id) && window.ids.size === 0) {
      this.windows.delete(session.limit);
    }
    super.close(session, fate);
  }

  override reopen(session: BufferSession, turn: Turn): void {
    super.reopen(session, turn);
    this.share(session);
  }

  protected override prepareSessions(): void {
    super.prepareSessions();
    this.table.byId.forEachPair((_, session) => this.share(session));
  }

  protected override ownTimeoutMs(session: BufferSession): number {
    return Math.max(super.ownTimeoutMs(session), this.windows.get(session.limit)?.timeoutMs ?? -Infinity);
  }

  private share(session: BufferSession): void {
    const window = this.windows.get(session.limit) ?? { timeoutMs: -Infinity, ids: new Set() };
    this.windows.set(session.limit, window);
    window.ids.add(session.id);
    if (session.pinnedMs === null) {
      window.timeoutMs = this.ownTimeoutMs(session);
    }
  }
}

export function windowFunction(definition: WindowDefinition, setup: Setup): Aggregator<EventBuffer> {
  return definition.type === 'time' ? new TimeWindow(definition, setup) : new CountWindow(definition, setup);
}
