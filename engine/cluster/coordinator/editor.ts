import { setTimeout as sleep } from 'node:timers/promises';

import { Problem } from '../../model/api/problem';
import type { SessionTarget } from '../../model/api/sessions';
import type { Actor } from '../../partition/context';
import type { Runtime } from '../../partition/runtime';
import type { Sessions } from '../../services/actions/sessions';
import { type Editor, editorOf } from '../../services/edits/edit';
import { amendRecord } from '../../services/edits/pause';
import { refuseWithoutConsent } from '../../services/edits/refusals';

import { EventsOnTheirWay } from './guard';

/** One for each blocked aggregator of a chain that the one before it fills, and for requests that were on their way. */
const MAX_ROUNDS = 20;
const DELIVERY_MS = 250;

/** Lifts the holds that an earlier home left, or the one on this solution. */
export function resumeInput(runtime: Runtime, only?: { org: number; name: string }): Promise<void> {
  return runtime.run((transaction) => {
    const { state } = transaction;
    for (const hosted of only ? [state.find(only.org, only.name)] : state.solutions.values()) {
      if (hosted?.record.isFlushing) {
        amendRecord(transaction, hosted, { isFlushing: undefined });
      }
    }
  });
}

/** A flush leaves the empty sessions of periods that are yet to come. */
async function clear(sessions: Sessions, actor: Actor, solution: string, targets: SessionTarget[]): Promise<void> {
  await sessions.act(actor, solution, 'flush', { targets });
  const empty = { targets: targets.map((target): SessionTarget => ({ ...target, empty: true })) };
  if ((await sessions.preview(actor.org, solution, empty)).sessions > 0) {
    await sessions.act(actor, solution, 'delete', empty);
  }
}

/** No one commit reaches every partition, so an edit that flushes holds the solution's input until it is saved. */
export function clusterEditorOf(runtime: Runtime, sessions: Sessions): Editor {
  const edit = editorOf(runtime);
  return async (actor, request) => {
    if (!request.flush || request.dryRun) {
      return edit(actor, request);
    }
    const { org } = actor;
    const { name } = request.definition;
    const { plan, summary, created } = await edit(actor, { ...request, dryRun: true });
    refuseWithoutConsent(plan, request);
    if (created) {
      return edit(actor, request);
    }

    await runtime.run((transaction) =>
      amendRecord(transaction, transaction.state.hosted(org, name), { isFlushing: true })
    );
    try {
      for (let round = 1; ; round++) {
        try {
          return await edit(actor, { ...request, flush: false, expected: summary.revision });
        } catch (error) {
          const { aggregators } = error instanceof Problem ? error.extensions : {};
          if (!(aggregators || error instanceof EventsOnTheirWay) || round === MAX_ROUNDS) {
            throw error;
          }
          const targets = aggregators?.map((blocking) => ({ stream: blocking.stream, function: blocking.function }));
          await (targets ? clear(sessions, actor, name, targets) : sleep(DELIVERY_MS));
        }
      }
    } finally {
      await resumeInput(runtime, { org, name });
    }
  };
}
