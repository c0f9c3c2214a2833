import { solutionSchema } from '../../engine/model/definition/solution';
import { Runtime } from '../../engine/partition/runtime';
import { State } from '../../engine/partition/state';
import { activityOf } from '../../engine/services/actions/activity';
import { sessionsOf } from '../../engine/services/actions/sessions';
import { undoDeletion } from '../../engine/services/actions/trash';
import { standardTasks } from '../../engine/services/background-tasks';
import { putTable } from '../../engine/services/definitions/tables';
import { editorOf } from '../../engine/services/edits/edit';
import { definitionAt, readDefinitions } from '../../engine/services/edits/history';
import { pauseOrResume } from '../../engine/services/edits/pause';
import { ingest } from '../../engine/services/ingest/ingest';
import { dismiss, readRejected, resend } from '../../engine/services/rejected/rejected';
import { ManualClock } from '../../engine/testing/manual-clock';

import { contextOf } from './context';
import { Deferrals } from './deferrals';
import { SOLUTION, definitionOf } from './definitions';
import type { FaultyStore } from './faulty-store';
import { Observer, listOf, openAggregatorsOf, waitingIn } from './observer';

const ACTOR = { org: 1, name: 'operator' };

const tableOf = (rows) => ({ table: 'plans', body: Buffer.from(JSON.stringify(rows)), format: 'json' });

/** A real runtime and store on a clock that the simulation moves. It takes the same commands as the model. */
export class Rig {
  readonly clock = new ManualClock(Date.UTC(2024, 5, 1, 12));
  /** What the runtime logged, other than the faults that it was given. */
  readonly errors = [];
  readonly deferrals = new Deferrals();
  private readonly observer = new Observer();
  private readonly context;
  runtime: Runtime;

  constructor(
    readonly store: FaultyStore,
    sandbox,
    settings
  ) {
    this.context = contextOf({ store, sandbox, clock: this.clock, settings }, this.errors);
  }

  /** Nothing but the store is left of the runtime before. */
  async restart() {
    await this.runtime?.close();
    this.runtime = await Runtime.open(this.context);
    this.runtime.addTasks(...standardTasks(this.runtime));
  }

  private async hosted() {
    return (await this.runtime.state()).hosted(ACTOR.org, SOLUTION);
  }

  define(command) {
    const source = definitionOf(command.draft);
    return this.save(command, { text: JSON.stringify(source), source });
  }

  async rollback(command) {
    const restores = await definitionAt(this.store, await this.hosted(), command.to);
    return this.save(command, { text: restores.text, source: restores.source, restores });
  }

  private save({ label, expected, rows, dryRun = false, allowLoss = false, flush = false }, written) {
    const request = {
      ...written,
      definition: solutionSchema.parse(written.source),
      tables: rows ? [tableOf(rows)] : [],
    };
    const options = { expected, dryRun, flush, allows: () => allowLoss, isAdmin: true };
    return editorOf(this.runtime)({ ...ACTOR, name: label }, { ...request, ...options });
  }

  pause({ stream }) {
    return pauseOrResume(this.runtime, ACTOR, { solution: SOLUTION, stream }, 'pause');
  }

  resume({ stream }) {
    return pauseOrResume(this.runtime, ACTOR, { solution: SOLUTION, stream }, 'resume');
  }

  upload({ rows }) {
    return putTable(this.runtime, ACTOR, { solution: SOLUTION, ...tableOf(rows) });
  }

  send({ stream, events, key, backfill }) {
    const request = { org: ACTOR.org, solution: SOLUTION, stream, idempotencyKey: key, backfill };
    return ingest(this.runtime, { ...request, body: Buffer.from(JSON.stringify(events)), format: 'json' });
  }

  /** A mended result keeps its key, of which the simulation knows only the end. */
  async resend({ stream, id, mended, fromStart }) {
    const waiting = mended?.meta ? await listOf(readRejected(this.store, await this.hosted(), stream)) : [];
    const key = waiting.find((each) => each.id === id)?.event.meta?.key;
    const event = key ? { ...mended, meta: { ...mended.meta, key } } : mended;
    return resend(this.runtime, ACTOR, SOLUTION, stream, { ids: id && [id], event, fromStart });
  }

  dismiss({ stream, id }) {
    return dismiss(this.runtime, ACTOR, SOLUTION, stream, id && [id]);
  }

  /** The actor's name is the label, by which `undo` finds the deletion even if its answer was lost. */
  act({ action, targets, timeoutAtMs, label }) {
    const timeoutAt = timeoutAtMs && new Date(timeoutAtMs).toISOString();
    return sessionsOf(this.runtime).act({ ...ACTOR, name: label }, SOLUTION, action, { targets, timeoutAt });
  }

  undo({ activity }) {
    return undoDeletion(this.runtime, ACTOR, SOLUTION, activity);
  }

  endBackfill({ backfill }) {
    return sessionsOf(this.runtime).endBackfill(ACTOR, SOLUTION, backfill);
  }

  async summary() {
    const hosted = await this.hosted();
    const { revision, updatedBy } = hosted.record;
    const [main] = hosted.solution.streams.values();
    return { revision, updatedBy, main: main.name, isPaused: hosted.isPaused(main) };
  }

  async history() {
    return listOf(readDefinitions(this.store, await this.hosted()));
  }

  async deletions() {
    const entries = await listOf(activityOf(this.runtime, await this.hosted(), {}));
    return entries.map(({ activity }) => activity).filter(({ action }) => action === 'delete');
  }

  async openAggregators() {
    return openAggregatorsOf(await this.hosted(), this.clock.timeMs);
  }

  /** The rejected events of all streams. */
  async waiting() {
    const hosted = await this.hosted();
    const lists = [];
    for (const stream of hosted.solution.streams.keys()) {
      lists.push((await waitingIn(this.store, hosted, stream)).map((each) => ({ ...each, stream })));
    }
    return lists.flat();
  }

  async snapshot() {
    return this.observer.snapshot(this.runtime, await this.hosted());
  }

  /** What a start would find in the store. */
  async storedSnapshot() {
    const state = await State.load(this.context);
    try {
      return await new Observer().snapshot(this.runtime, state.hosted(ACTOR.org, SOLUTION));
    } finally {
      state.dispose();
    }
  }
}
