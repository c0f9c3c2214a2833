import { DAY_MS, HOUR_MS, SECOND_MS } from '../model/duration';
import { decode, encode } from '../store/encoding';
import type { Store, Write } from '../store/store';

import type { Clock } from './clock';
import { DISK_HISTORY } from './ledgers';

const RECORD_KIND = 'clock';

/** So much of the time since the last mark counts at once. It covers the mark's own age, and a restart or a failover. */
const TRUSTED_MS = 30 * SECOND_MS;

/** The rest counts once the wall clock has stood by it for this long. */
const PROBATION_MS = HOUR_MS;

/** A wall clock that was set back is doubted for this long, so that its correction is not taken for a downtime. */
const SETBACK_MS = DAY_MS;

const MAX_DOWNTIMES = 100;

/** An offset is the wall clock minus the steady time. */
interface Downtime {
  /** It adds to the age of the stamps up to this one. */
  afterMs: number;
  lengthMs: number;
  /** The offset before it, while it is on probation. */
  priorOffsetMs: number | null;
}

interface Mark {
  steadyMs: number;
  wallMs: number;
  /** The last offset that lasted, and when the wall clock last agreed with it. */
  settled: { offsetMs: number; atMs: number };
  downtimes: Downtime[];
}

/**
 * The time by which things expire. It follows the monotonic clock from a stored mark, so it is no date: it falls behind
 * the wall clock with each downtime. Only the wall clock can tell how long a downtime was, so that is added to the age
 * of what came before it, and only after a probation.
 */
export class SteadyClock {
  /** The steady time minus the monotonic clock. */
  private baseMs = 0;

  private constructor(
    private readonly clock: Clock,
    private mark: Mark,
    private readonly leader: Store | undefined
  ) {
    const { steadyMs, wallMs, settled, downtimes } = mark;
    const nowMs = clock.nowMs();
    const resumedMs = steadyMs + clamp(nowMs - wallMs, 0, TRUSTED_MS);
    const priorOffsetMs = Math.max(settled.offsetMs, wallMs - steadyMs);
    const lengthMs = nowMs - resumedMs - priorOffsetMs;
    this.set(resumedMs);
    if (lengthMs > 0) {
      const downtime = { afterMs: resumedMs - 1, lengthMs, priorOffsetMs };
      this.mark = { ...mark, downtimes: [...downtimes, downtime].slice(-MAX_DOWNTIMES) };
    }
  }

  /** With a `leader`, it keeps to the marks in that store, so that all of a cluster stamps by one time. */
  static async open(clock: Clock, store: Store, leader?: Store): Promise<SteadyClock> {
    const source = leader ?? store;
    return new SteadyClock(clock, (await readMark(source)) ?? (await firstMark(source, clock)), leader);
  }

  nowMs(): number {
    return Math.floor(this.baseMs + this.clock.monotonicMs());
  }

  ageOf(stampMs: number): number {
    return this.counted().reduce(
      (ageMs, { afterMs, lengthMs }) => ageMs + (stampMs <= afterMs ? lengthMs : 0),
      this.nowMs() - stampMs
    );
  }

  /** The latest stamp that is at least `lifeMs` old. */
  expiredUpTo(lifeMs: number): number {
    return this.counted().reduceRight(
      (stampMs, { afterMs, lengthMs }) => (stampMs < afterMs ? Math.min(afterMs, stampMs + lengthMs) : stampMs),
      this.nowMs() - lifeMs
    );
  }

  /** To be called every few seconds. Returns what to store. */
  async update(): Promise<Write[]> {
    if (this.leader) {
      this.follow(await readMark(this.leader));
      return [];
    }
    this.mark = this.nextMark();
    return [{ type: 'putRecord', kind: RECORD_KIND, id: '', content: encode(this.mark) }];
  }

  private nextMark(): Mark {
    const [steadyMs, wallMs] = [this.nowMs(), this.clock.nowMs()];
    const offsetMs = wallMs - steadyMs;
    const { settled, downtimes } = this.mark;
    const jumpMs = offsetMs - settled.offsetMs;
    const isInDoubt =
      Math.abs(jumpMs) > TRUSTED_MS && steadyMs - settled.atMs < (jumpMs > 0 ? PROBATION_MS : SETBACK_MS);
    const review = ({ afterMs, lengthMs, priorOffsetMs }: Downtime): Downtime => ({
      afterMs,
      lengthMs: Math.min(lengthMs, offsetMs - (priorOffsetMs ?? -Infinity)),
      priorOffsetMs: steadyMs - afterMs > PROBATION_MS ? null : priorOffsetMs,
    });
    return {
      steadyMs,
      wallMs,
      settled: isInDoubt ? settled : { offsetMs, atMs: steadyMs },
      downtimes: downtimes.map(review).filter(({ lengthMs }) => lengthMs > 0),
    };
  }

  /** While the leader is away, its last mark says nothing of the present. */
  private follow(mark: Mark | undefined): void {
    if (mark && mark.steadyMs !== this.mark.steadyMs) {
      this.mark = mark;
      this.set(clamp(this.nowMs(), mark.steadyMs, mark.steadyMs + TRUSTED_MS));
    }
  }

  private counted(): Downtime[] {
    return this.mark.downtimes.filter(({ priorOffsetMs }) => priorOffsetMs === null);
  }

  private set(steadyMs: number): void {
    this.baseMs = steadyMs - this.clock.monotonicMs();
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

async function readMark(store: Store): Promise<Mark | undefined> {
  const [content] = await store.records(RECORD_KIND);
  return content && decode<Mark>(content);
}

/** Format 1 has stamps by the wall clock and no mark. Its last sample of the metrics tells when it last ran. */
async function firstMark(store: Store, clock: Clock): Promise<Mark> {
  let atMs = clock.nowMs();
  for await (const sample of store.heads(DISK_HISTORY, { newestFirst: true })) {
    atMs = sample.atMs;
    break;
  }
  return { steadyMs: atMs, wallMs: atMs, settled: { offsetMs: 0, atMs }, downtimes: [] };
}
