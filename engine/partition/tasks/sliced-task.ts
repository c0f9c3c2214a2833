import type { Clock } from '../clock';

/** How long one organisation has the loop before the next. */
const SLICE_MS = 25;

/** A stretch of the loop's time. */
export class TimeSlice {
  private readonly endMs: number;

  constructor(private readonly clock: Clock) {
    this.endMs = clock.monotonicMs() + SLICE_MS;
  }

  get isOver(): boolean {
    return this.clock.monotonicMs() >= this.endMs;
  }
}

/** Work that goes on only while the loop runs it, so that nothing else that changes state is ever under way with it. */
export class SlicedTask {
  isDone = false;
  private slice: TimeSlice | undefined;
  private resume: (() => void) | undefined;
  private stopped: (() => void) | undefined;

  /** `work` must not throw. No closure over it is assigned to a property: V8 would put that in its old space, and keep the request's buffers with it. */
  constructor(private readonly work: (task: SlicedTask) => Promise<void>) {}

  get isOverdue(): boolean {
    return this.slice?.isOver ?? false;
  }

  /** Resolves when the work is done, or has paused. */
  runIn(slice: TimeSlice): Promise<void> {
    this.slice = slice;
    return new Promise((resolve) => {
      this.stopped = resolve;
      void (this.resume ? this.resume() : this.start());
    });
  }

  /** For the work to call: waits for its next slice. */
  pause(): Promise<void> {
    return new Promise((resolve) => {
      this.resume = resolve;
      this.stopped?.();
    });
  }

  private async start(): Promise<void> {
    await this.work(this);
    this.isDone = true;
    this.stopped?.();
  }
}
