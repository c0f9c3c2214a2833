import { isDeepStrictEqual } from 'node:util';

import type { ConnectorState, ConnectorStatus } from '../model/api/connectors';
import { Problem } from '../model/api/problem';
import { type ConnectorDefinition, connectorKindOf } from '../model/definition/connectors';
import type { Hosted } from '../partition/hosted';
import type { Runtime } from '../partition/runtime';
import type { State } from '../partition/state';
import { stateIdFor } from '../plan/state-ids';
import { connectorIdOf, settingsOf } from '../services/outputs/connector-ids';
import { secretFor } from '../services/secrets/secrets';
import { wholeUrl } from '../services/secrets/urls';
import { timestampOf } from '../sessions/views';
import type { Stream } from '../streams/stream';

import { type Link, RetryLater } from './connector';
import { describeFault } from './faults';
import { backoffMs, pause } from './waits';

/** One connector of one stream, with its names of the moment. */
export interface ConnectorSite<Definition extends ConnectorDefinition = ConnectorDefinition> {
  /** Outlasts a rename of the connector or its stream. */
  id: string;
  org: number;
  solution: string;
  streamId: string;
  stream: string;
  direction: ConnectorStatus['direction'];
  definition: Definition;
}

export function placeOf<Definition extends ConnectorDefinition>(
  { record: { org, name: solution } }: Hosted,
  stream: Stream,
  direction: ConnectorSite['direction'],
  definition: Definition
): ConnectorSite<Definition> {
  const path = [direction, connectorKindOf(definition), connectorIdOf(stream, definition.name)];
  const id = stateIdFor(stream.positions.stateId, path);
  return { id, org, solution, streamId: stream.id, stream: stream.name, direction, definition };
}

interface Found {
  stream: Stream;
  definition: ConnectorDefinition;
}

/** The connector's settings or positions are no longer those of this attempt. That is no fault. */
export class Outdated extends Problem {
  constructor() {
    super(409, 'The connector has been edited');
  }
}

/** Keeps one connector going: it makes attempt after attempt, and knows how the last one went. */
export abstract class Runner<Definition extends ConnectorDefinition = ConnectorDefinition> {
  holdsSessions = false;
  protected state: ConnectorState = 'connecting';
  private lastError: ConnectorStatus['lastError'] = null;
  private retryAtMs: number | null = null;
  private failures = 0;
  private readonly stopping = new AbortController();
  private running: Promise<void> | undefined;

  constructor(
    protected readonly runtime: Runtime,
    /** A rename replaces it, and the runner goes on. */
    public place: ConnectorSite<Definition>
  ) {}

  /** Goes on until the link's signal aborts, or throws. */
  protected abstract attempt(link: Link): Promise<void>;

  protected abstract countsIn(hosted: Hosted): Pick<ConnectorStatus, 'lag' | 'refused'>;

  /** It waits for the runner that it replaces, or one that is still leaving, so that a connector never runs twice. */
  start(previous: Runner | undefined, leaving: Promise<void> | undefined): void {
    this.lastError = previous?.lastError ?? null;
    this.running = this.run(previous?.stop() ?? leaving);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  /** Stops for good, since the connector is no longer defined. */
  remove(): Promise<void> {
    return this.stop();
  }

  statusIn(hosted: Hosted): ConnectorStatus {
    const { place, state, holdsSessions, lastError } = this;
    const { stream, direction, definition } = place;
    const [kind, counts, retryAt] = [connectorKindOf(definition), this.countsIn(hosted), timestampOf(this.retryAtMs)];
    return { stream, name: definition.name, direction, kind, state, ...counts, holdsSessions, lastError, retryAt };
  }

  /** The connector as it is defined now, whatever it and its stream are called. */
  protected findIn(hosted: Hosted): Found | undefined {
    const { id, streamId, direction } = this.place;
    const stream = hosted.solution.streamWithId(streamId);
    const defined: ConnectorDefinition[] = stream?.definition[`${direction}s`] ?? [];
    const definition = stream && defined.find((each) => placeOf(hosted, stream, direction, each).id === id);
    return definition && { stream, definition };
  }

  /** Throws Outdated if the connector's settings are no longer what they were. */
  protected locate(state: State): Found & { hosted: Hosted } {
    const { org, solution, definition } = this.place;
    const hosted = state.find(org, solution);
    const found = hosted && this.findIn(hosted);
    if (!found || !isDeepStrictEqual(settingsOf(found.definition), settingsOf(definition))) {
      throw new Outdated();
    }
    return { hosted, ...found };
  }

  protected async linkFor(signal: AbortSignal): Promise<Link> {
    const { id, org, solution } = this.place;
    const { keys } = this.runtime.context;
    const state = await this.runtime.state(this.place);
    const { secrets } = state;
    const record = state.find(org, solution)?.record;
    const url = (placeholder: string): string => {
      if (!record) {
        throw new Outdated();
      }
      return wholeUrl(keys, record, placeholder);
    };
    return { id, signal, url, secret: (name, host) => secretFor(keys, { secrets }, org, name, host) };
  }

  protected succeed(state: ConnectorState): void {
    if (this.failures > 0) {
      this.log('info', 'A connector works again');
    }
    this.state = state;
    this.failures = 0;
  }

  protected note(message: string): void {
    if (message !== this.lastError?.message || this.state === 'running') {
      this.log('warn', `A connector has a fault: ${message}`);
    }
    this.lastError = { message, at: timestampOf(this.runtime.context.clock.nowMs()) };
  }

  private log(level: 'info' | 'warn', message: string): void {
    const { org, solution, stream, definition } = this.place;
    this.runtime.context.log[level]({ org, solution, stream, connector: definition.name }, message);
  }

  private async run(context: Promise<void> | undefined): Promise<void> {
    const { signal } = this.stopping;
    await context;
    while (!signal.aborted) {
      try {
        await this.attempt(await this.linkFor(signal));
      } catch (error) {
        if (error instanceof Outdated) {
          // The edit may yet fail to commit.
          await pause(backoffMs(1), signal);
        } else if (!signal.aborted) {
          await this.backOff(error);
        }
      }
    }
  }

  private async backOff(error: unknown): Promise<void> {
    const delayMs = backoffMs(++this.failures, error instanceof RetryLater ? error.afterMs : 0);
    this.note(describeFault(error));
    this.state = 'failing';
    this.retryAtMs = this.runtime.context.clock.nowMs() + delayMs;
    await pause(delayMs, this.stopping.signal);
    this.retryAtMs = null;
  }
}
