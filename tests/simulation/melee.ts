import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';

import type { Commands } from './commands';
import { checkAccounts, checkStored } from './invariants';
import { answerOf } from './lockstep';
import type { Random } from './random';
import type { Rig } from './rig';

const ROUNDS = 6;

/** Longer than the engine rests after failures. */
const CALM_MS = 30_000;

/**
 * Lets commands, the clock, restarts and failing commits fall between the slices of jobs and mass timeouts. The order
 * is then the engine's own, so there is no model: each event must be counted once, and nothing may be left stuck.
 */
export async function runMelee(rig: Rig, random: Random, commands: Commands, note: (step) => void) {
  const sends = new Map();
  for (const command of commands.opening()) {
    note(command);
    await answerOf(rig, command);
  }

  for (let round = 0; round < ROUNDS; round += 1) {
    rig.store.faultOf = () => random.maybe(4, ['before', 'after']);
    const underWay = [];
    for (let count = 0; count < 10; count += 1) {
      const command = await commands.next();
      note({ nowMs: rig.clock.timeMs, command });
      underWay.push(answerOf(rig, command).then(({ status }) => ({ command, status })));
      for (let turns = random.pick([0, 1, 1, 2, 4]); turns > 0; turns -= 1) {
        await nextTurn();
      }
      if (random.chance(25)) {
        commands.moveClock();
      }
      if (random.chance(3)) {
        note('restart');
        await rig.restart();
      }
    }
    rig.store.faultOf = () => undefined;
    await rig.runtime.settle();
    rig.clock.timeMs += CALM_MS;
    await rig.runtime.settle();

    const answered = await Promise.all(underWay);
    const { main: stream } = await rig.summary();
    await rig.resume({ stream });
    for (const { command, status } of answered) {
      note({ effect: status === 200 && !command.dryRun && `${command.mended ? 'mend' : command.type} between slices` });
      if (command.type === 'send') {
        const last = status === 200 ? { status } : await answerOf(rig, { ...command, stream });
        assert.equal(last.status, 200, 'a retry was refused');
        sends.set(command.key, command.events.length);
      }
    }
    await rig.runtime.settle();
    const seen = await rig.snapshot();
    assert.deepEqual(rig.errors, []);
    checkAccounts(seen, rig.clock.timeMs);
    const drafts = (await rig.history()).map(({ updatedBy }) => commands.drafts.get(updatedBy));
    checkTotals(seen, drafts, [...sends.values()]);
    await checkStored(rig, seen);
  }
}

/** `drafts` are all that have been in force, newest first. */
function checkTotals({ streams }, drafts, batchSizes: number[]) {
  const acknowledged = batchSizes.reduce((sum, size) => sum + size, 0);
  assert.equal(streams[0].received, acknowledged, 'the acknowledged events were not each taken once');

  const [{ streams: defined }] = drafts;
  const isFromStart = ({ uid }) => drafts.every((draft) => draft.streams.some((each) => each.uid === uid));
  defined.forEach((stream, index) => {
    const source = streams[defined.findIndex(({ uid }) => uid === stream.from)];
    if (source && isFromStart(stream) && drafts.every((draft) => !canReject(draft, stream.uid))) {
      const results = source.results.filter(({ meta }) => !meta?.withdrawn);
      assert.equal(streams[index].received, results.length, `${stream.name} did not take each result once`);
    }
  });
}

/** Otherwise a retry or a mend may enter the branch alone. */
function canReject({ streams, topologies }, uid: number) {
  const { functions = [] } = streams.find((stream) => stream.uid === uid) ?? {};
  return (
    functions.some((each) => !each.filter) ||
    topologies.some(({ stream }) => stream === uid) ||
    streams.some((branch) => branch.from === uid && canReject({ streams, topologies }, branch.uid))
  );
}
