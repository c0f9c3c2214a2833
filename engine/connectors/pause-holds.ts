import type { Hosted } from '../partition/hosted';
import { streamsFrom } from '../plan/ways';

/**
 * The streams whose sessions on event time wait because of a pause. As after a restart, they go on waiting for a while
 * after it, so that producers can deliver what they kept meanwhile.
 */
export class PauseHolds {
  /** By the stream's state id. Infinity while it is paused. */
  private endsMs = new Map<string, number>();

  get nextEndMs(): number {
    return Math.min(...this.endsMs.values());
  }

  follow(solutions: readonly Hosted[], steadyMs: number): void {
    const earlier = this.endsMs;
    this.endsMs = new Map();
    for (const hosted of solutions) {
      const { streams, aggregators } = hosted.solution;
      for (const stream of streams.values()) {
        const { stateId } = stream.record;
        let endMs = hosted.isPaused(stream) ? Infinity : (earlier.get(stateId) ?? steadyMs);
        if (endMs === Infinity && !hosted.isPaused(stream)) {
          const fed = streamsFrom(stream);
          const own = aggregators.filter(({ setup }) => fed.some(({ id }) => id === setup.host.id));
          endMs = steadyMs + Math.max(0, ...own.map(({ settings }) => settings.waiting.restartHoldMs));
        }
        if (endMs > steadyMs) {
          this.endsMs.set(stateId, endMs);
        }
      }
    }
  }

  heldIn({ solution }: Hosted): string[] {
    return [...solution.streams.values()].flatMap(({ name, record }) => (this.endsMs.has(record.stateId) ? name : []));
  }
}
