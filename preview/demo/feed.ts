import { setTimeout as sleep } from 'node:timers/promises';

import { apiPath, type EngineClient } from '../../engine/client/client';
import type { Page } from '../../engine/model/api/common';
import type { StreamStatus } from '../../engine/model/api/solutions';
import { MINUTE_MS, SECOND_MS } from '../../engine/model/duration';

import { billing } from './billing';
import { calls } from './calls';
import { network } from './network';
import { sensors } from './sensors';
import { type Events, seededRandom, type Source } from './source';

const SEED = 20_240_310;
const PAST_MS = 60 * MINUTE_MS;
const BACKFILL = 'demo';

type Engine = Pick<EngineClient, 'call'>;

/** Generated events for the solutions in provisioning/solutions. The same seed and times give the same events. */
export class Feed {
  private readonly sources = [billing, sensors, calls, network].map((source) => source(seededRandom(SEED)));

  constructor(private readonly engine: Engine) {}

  /** Gives each solution that has had no events a past, so that its charts are not empty. */
  async prime(nowMs: number): Promise<void> {
    for (const source of this.sources) {
      const path = apiPath`/v1/solutions/${source.solution}`;
      const { items: streams } = await this.engine.call<Page<StreamStatus>>('GET', `${path}/streams`);
      const endBackfill = (): Promise<unknown> => this.engine.call('POST', `${path}/backfills/${BACKFILL}/end`);
      if (streams.every(({ received }) => received === 0)) {
        for (const events of source.history?.(nowMs) ?? []) {
          await this.send(source, events, BACKFILL);
          await endBackfill();
        }
        await this.send(source, source.opening?.(nowMs) ?? {});
        await this.send(source, pastOf(source, nowMs), BACKFILL);
      }
      // Also after a start that was cut short, whose sessions would otherwise stay held.
      await endBackfill();
    }
  }

  async tick(nowMs: number): Promise<void> {
    for (const source of this.sources) {
      await this.send(source, source.tick(nowMs));
    }
  }

  /** Feeds until the signal aborts. It waits out an engine that is not up, and reports each new failure once. */
  async run(signal: AbortSignal, report: (message: string) => void): Promise<void> {
    let primed = false;
    let lastFailure: string | undefined;
    while (!signal.aborted) {
      try {
        await (primed ? this.tick(Date.now()) : this.prime(Date.now()));
        primed = true;
        lastFailure = undefined;
      } catch (error) {
        const { message } = error as Error;
        if (message !== lastFailure && !signal.aborted) {
          report(`The demo feed waits: ${message}`);
        }
        lastFailure = message;
      }
      await sleep(SECOND_MS);
    }
  }

  private async send({ solution }: Source, events: Events, backfill?: string): Promise<void> {
    for (const [stream, json] of Object.entries(events).filter(([, batch]) => batch.length > 0)) {
      const path = apiPath`/v1/solutions/${solution}/streams/${stream}/events`;
      await this.engine.call('POST', path, { json, query: { backfill } });
    }
  }
}

function pastOf(source: Source, nowMs: number): Events {
  const past: Events = {};
  for (let ms = nowMs - PAST_MS; ms < nowMs; ms += SECOND_MS) {
    for (const [stream, events] of Object.entries(source.tick(ms))) {
      (past[stream] ??= []).push(...events);
    }
  }
  return past;
}
