import assert from 'node:assert/strict';

import { Problem } from '../../engine/model/api/problem';

import type { Commands } from './commands';
import { checkAccounts, checkSame, checkStored } from './invariants';
import { Model } from './model/model';
import { plain } from './observer';
import type { Random } from './random';
import type { Rig } from './rig';

const STEPS = 50;

/** The engine stores its steady time this often. */
const MARK_MS = 10_000;

/** The status of the answer, with an edit's plan or what became of a request's events. */
export function answerOf(rig: Rig, command) {
  return rig[command.type](command).then(
    (body) => ({ status: 200, plan: body?.plan, ...(command.type === 'send' && outcomesIn(body.answer)) }),
    (error) =>
      error instanceof Problem ? { status: error.status, plan: error.extensions.plan } : Promise.reject(error)
  );
}

function outcomesIn({ rejected, duplicates = 0 }) {
  return { rejected, duplicates };
}

/** A plan without its order and its causes, for each of which it may list a loss apart. */
function comparable({ plan, ...answer }) {
  const counts = {};
  for (const [list, items] of Object.entries(plan ?? {})) {
    for (const { cause, within, count, sessions, ...names } of items) {
      const subject = [list, ...Object.entries(names).sort().flat()].join(' ');
      counts[subject] = (counts[subject] ?? 0) + (count ?? sessions ?? 1);
    }
  }
  return { ...answer, plan: counts };
}

/** Gives engine and model the same commands and faults, and compares all that a user can see after each step. */
export async function runInLockstep(rig: Rig, random: Random, commands: Commands, note: (step) => void) {
  const model = new Model(
    (effect) => note({ effect }),
    (step, session) => rig.deferrals.has(step, session)
  );

  /** `together` share one commit. `fault` strikes the nth commit from now, if there are so many. */
  const step = async (together, fault) => {
    note({ nowMs: rig.clock.timeMs, commands: together, fault });
    let commits = 0;
    rig.deferrals.clear();
    const before = rig.runtime.latestState.solutionsOf(1)[0];
    rig.store.faultOf = () => (commits++ === fault?.commit ? fault.when : undefined);
    const answers = await Promise.all(together.map((command) => answerOf(rig, command)));
    await rig.runtime.settle();

    model.setClocks(rig.clock.timeMs, rig.clock.monotonicMs());
    const apply = () => plain(together).map((command) => ({ status: 200, ...model[command.type](command) }));
    if (commits > fault?.commit) {
      const effective = fault.commit + (fault.when === 'after' ? 1 : 0);
      for (let commit = 0; commit < effective; commit += 1) {
        (commit === 0 && together.length > 0 ? apply : () => model.round())();
      }
      if (rig.runtime.latestState.solutionsOf(1)[0] !== before) {
        model.readAgain();
      }
    } else {
      checkSame(answers.map(comparable), apply().map(comparable), 'answers');
    }
    while (model.round()) {
      continue;
    }

    model.refill();

    rig.store.faultOf = () => undefined;
    const seen = await rig.snapshot();
    assert.deepEqual(rig.errors, []);
    checkAccounts(seen, model.nowMs);
    checkSame(seen, model.snapshot(), 'solution');
    return seen;
  };

  for (const command of commands.opening()) {
    await step([command], undefined);
  }
  let isMarkDue = false;
  for (let count = 0; count < STEPS; count += 1) {
    // After two failures in a row the engine rests, which the model knows nothing of.
    const mayFail = rig.runtime.trouble === undefined && random.chance(15);
    const fault = mayFail ? { commit: random.pick([0, 0, 1]), when: random.pick(['before', 'after']) } : undefined;
    const kind = random.weighted({ command: 17, burst: 1, clock: 6, restart: 1 });
    if (kind === 'command') {
      const command = await commands.next();
      await step([model.canForesee(command) ? command : { ...command, dryRun: true }], fault);
    } else if (kind === 'burst') {
      const [one, other] = [await commands.next('send'), await commands.next('send')];
      await step(
        [one, other, one].filter(({ type }) => type === 'send'),
        fault
      );
    } else if (kind === 'clock') {
      isMarkDue = commands.moveClock() || fault !== undefined || isMarkDue;
      await step([], fault);
    } else {
      // A start can only estimate the time since the last mark, and the model's steady time is exact.
      if (isMarkDue) {
        rig.clock.timeMs += MARK_MS;
        await step([], undefined);
        isMarkDue = false;
      }
      note('restart');
      await rig.restart();
      model.restart();
      await step([], undefined);
    }
  }
  await checkStored(rig, await step([], undefined));
}
