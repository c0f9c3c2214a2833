import { secretNamesOf } from '../model/definition/connectors';
import type { Hosted } from '../partition/hosted';
import { scopedId } from '../partition/records';
import type { Runtime } from '../partition/runtime';
import type { State } from '../partition/state';
import type { Transaction } from '../partition/transaction';
import { settingsOf } from '../services/outputs/connector-ids';

import { InputRunner } from './input-runner';
import { OutputRunner } from './output-runner';
import { PauseHolds } from './pause-holds';
import { type Runner, placeOf } from './runner';

interface Running {
  runner: Runner;
  /** What it was started with. It starts anew when this changes. */
  signature: string;
}

/** Keeps a runner going for each connector in the definitions, and the holds on sessions in step with them. */
export class Connectors {
  private running = new Map<string, Running>();
  private readonly leaving = new Map<string, Promise<void>>();
  private readonly pauses = new PauseHolds();
  private seen: unknown[] | undefined;
  private isClosed = false;

  constructor(private readonly runtime: Runtime) {
    runtime.events.once('closing', () => void this.close());
    // Background tasks run between commits, so nothing is started for a definition that is not stored.
    runtime.addTasks({
      dueMs: (state, nowMs) => {
        const untilHoldEndsMs = this.pauses.nextEndMs - runtime.steady.nowMs();
        return this.isClosed ? Infinity : this.hasSeen(state) ? nowMs + untilHoldEndsMs : -Infinity;
      },
      run: ({ state, steadyMs }: Transaction) => this.follow(state, steadyMs),
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.runners.map((runner) => runner.stop()), ...this.leaving.values()]);
  }

  private get runners(): Runner[] {
    return Array.from(this.running.values(), ({ runner }) => runner);
  }

  /** What `follow` depends on. */
  private lookAt(state: State): unknown[] {
    const seen: unknown[] = [state.edition];
    this.running.forEach(({ runner }) => runner.holdsSessions && seen.push(runner));
    return seen;
  }

  private hasSeen(state: State): boolean {
    const now = this.lookAt(state);
    return now.length === this.seen?.length && now.every((part, index) => part === this.seen?.[index]);
  }

  private follow(state: State, steadyMs: number): void {
    if (this.isClosed) {
      return;
    }
    const earlier = this.running;
    this.running = new Map();
    this.pauses.follow([...state.solutions.values()], steadyMs);
    for (const hosted of state.solutions.values()) {
      const isResuming = hosted.isResuming || !this.seen;
      const runners = this.defined(hosted).map((fresh) =>
        this.keepGoing(fresh, earlier.get(fresh.place.id), state, isResuming)
      );
      hosted.isResuming = false;
      hosted.connectors = () => runners.map((runner) => runner.statusIn(hosted));
      const behind = runners.flatMap(({ holdsSessions, place }) => (holdsSessions ? place.stream : []));
      hosted.solution.awaitInputs([...behind, ...this.pauses.heldIn(hosted)]);
    }
    for (const [id, { runner }] of earlier) {
      if (!this.running.has(id)) {
        this.leaving.set(
          id,
          runner.remove().finally(() => this.leaving.delete(id))
        );
      }
    }
    this.seen = this.lookAt(state);
  }

  private defined(hosted: Hosted): Runner[] {
    return hosted.solution.definition.streams.flatMap(({ name, inputs, outputs }) => {
      const stream = hosted.solution.stream(name);
      return [
        ...inputs.map((input) => new InputRunner(this.runtime, placeOf(hosted, stream, 'input', input))),
        ...outputs.map((output) => new OutputRunner(this.runtime, placeOf(hosted, stream, 'output', output))),
      ];
    });
  }

  /** The runner that is going, if nothing but its names has changed. Otherwise the fresh one starts in its place. */
  private keepGoing(fresh: Runner, earlier: Running | undefined, state: State, isResuming: boolean): Runner {
    const { id, org, definition } = fresh.place;
    const secrets = secretNamesOf(definition).map((name) => state.secrets.get(scopedId(org, name)));
    const signature = JSON.stringify([settingsOf(definition), 'send' in definition && definition.send, secrets]);
    const mustCatchUp = fresh instanceof InputRunner && isResuming;
    const runner = earlier?.signature === signature && !mustCatchUp ? earlier.runner : fresh;
    if (runner === fresh) {
      fresh.holdsSessions = mustCatchUp || (fresh instanceof InputRunner && earlier?.runner.holdsSessions === true);
      fresh.start(earlier?.runner, this.leaving.get(id));
    }
    runner.place = fresh.place;
    this.running.set(id, { runner, signature });
    return runner;
  }
}

/** For the engine's status. */
export function connectorWarnings(solutions: readonly Hosted[]): string[] {
  return solutions.flatMap((hosted) =>
    hosted.connectors().flatMap(({ direction, name, stream, state, refused, lastError, holdsSessions }) => {
      const subject = `${direction} "${name}" of the stream "${stream}" in "${hosted.record.name}"`;
      const own = hosted.solution.streams.get(stream);
      const cause = state === 'paused' && own && hosted.isPaused(own) ? 'so is its stream.' : lastError?.message;
      const results = refused === 1 ? 'a result' : `${refused} results`;
      return [
        ...(state === 'failing' || state === 'paused' ? [`The ${subject} is ${state}: ${cause}`] : []),
        ...(holdsSessions ? [`Sessions on event time stay open until the ${subject} has read what was waiting.`] : []),
        ...(refused > 0 ? [`The ${subject} has set aside ${results} that its receiver refused.`] : []),
      ];
    })
  );
}
