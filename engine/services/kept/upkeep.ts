import { Problem } from '../../model/api/problem';
import { SECOND_MS } from '../../model/duration';
import type { Hosted } from '../../partition/hosted';
import type { Runtime } from '../../partition/runtime';
import { type BackgroundTask, every, perSolution } from '../../partition/tasks/background-task';
import type { Stream } from '../../streams/stream';

import { expireKept } from './expiry';
import { FULL, mergeKept } from './merging';

const UPKEEP_MS = 10 * SECOND_MS;

const merges = new WeakMap<Runtime, Promise<void>>();

/** Resolves when the merges that have been begun are over. */
export function mergesOf(runtime: Runtime): Promise<void> {
  return merges.get(runtime) ?? Promise.resolve();
}

/** Expires kept events, and begins merges. Those run one at a time, beside the loop. */
export function keptTasks(runtime: Runtime): BackgroundTask[] {
  const begun = new WeakSet<object>();
  const closer = new AbortController();
  runtime.events.once('closing', () => closer.abort());
  const waitingIn = ({ solution }: Hosted): Stream[] =>
    [...solution.streams.values()].filter(
      ({ definition, record: { kept } }) =>
        definition.keepEvents !== undefined && kept.backlog.segments > 0 && !begun.has(kept)
    );
  const isFull = ({ record: { kept } }: Stream): boolean =>
    kept.backlog.bytes > FULL.bytes || kept.backlog.events > FULL.events || kept.backlog.segments > FULL.segments;

  const begin = (hosted: Hosted, { id, record: { kept } }: Stream, isEager: boolean): void => {
    const merge = (): Promise<void> =>
      mergeKept({ runtime, closing: closer.signal }, hosted, id, isEager)
        .catch((error: unknown) => {
          // So that it is tried again, but not at once.
          kept.backlog = { segments: 1, events: 0, bytes: 0 };
          if (!runtime.isClosing && !(error instanceof Problem)) {
            runtime.context.log.warn({ err: error }, 'Kept events could not be merged');
          }
        })
        .finally(() => begun.delete(kept));
    begun.add(kept);
    merges.set(runtime, mergesOf(runtime).then(merge));
  };

  return [
    perSolution(
      (hosted) => (waitingIn(hosted).some(isFull) ? -Infinity : Infinity),
      (_, hosted) =>
        waitingIn(hosted)
          .filter(isFull)
          .forEach((stream) => begin(hosted, stream, false))
    ),
    every(UPKEEP_MS, async (transaction) => {
      let isBehind = false;
      for (const hosted of transaction.solutions) {
        isBehind = (await expireKept(transaction, hosted)) || isBehind;
        waitingIn(hosted).forEach((stream) => begin(hosted, stream, true));
      }
      return isBehind;
    }),
  ];
}
