import type { StreamContext } from '../../exchange/context';
import type { Hosted } from '../../partition/hosted';
import { readLedger } from '../../partition/ledgers';
import type { Runtime } from '../../partition/runtime';
import { scopeOf } from '../../partition/scope';
import type { Transaction } from '../../partition/transaction';
import { bytesOfStates } from '../../results/joining';
import { Dictionary } from '../../state/dictionary';
import type { Stage, Step } from '../../streams/stream';

import { type Findings, type Gaps, NO_GAPS } from './gaps';
import type { Gathered, Gathering } from './gathering';
import { type Inputs, OldMembers } from './members';
import { OldWhole } from './old-whole';

/** Each partition has its own. */
const PROGRESS_LEDGER = 'seeding';

const ENTRIES_A_COMMIT = 2000;
const BYTES_A_COMMIT = 4 * 1024 * 1024;

/** Whether a group of a stage lies in this partition. */
export type Ownership = (stage: Stage, group: string) => boolean;

/** All passes before this one are done, and this one up to the key. */
type Progress = readonly [pass: number, key: string];

type Slice<Entry> = Array<[key: string, Entry]>;

/** There is always one, and the last may be empty. */
function* slicesOf<Entry>(
  entries: Iterable<[string, Entry]>,
  bytesOf: (entry: Entry) => number
): Generator<Slice<Entry>> {
  let [slice, bytes]: [Slice<Entry>, number] = [[], 0];
  for (const entry of entries) {
    if (slice.push(entry) >= ENTRIES_A_COMMIT || (bytes += bytesOf(entry[1])) >= BYTES_A_COMMIT) {
      yield slice;
      [slice, bytes] = [[], 0];
    }
  }
  yield slice;
}

function bytesOfGathered({ held }: Gathered): number {
  return held.reduce((sum, each) => sum + (each ? each.json.length + bytesOfStates(each.states) : 0), 0);
}

function bytesOfInputs({ inputs }: Inputs): number {
  return inputs.reduce((sum, { key, json }) => sum + key.length + json.length, 0);
}

/** Files what has been gathered in the aggregates' archives. Each commit says how far it has come. */
export class Seeding {
  private readonly members = new Map<Step, OldMembers>();
  private progress: Progress = [0, ''];

  constructor(
    private readonly runtime: Runtime,
    private readonly hosted: Hosted,
    private readonly isOwn: Ownership
  ) {}

  /** `gatherings` are in the order of the stages. */
  async run(gatherings: readonly Gathering[], findings: Findings): Promise<void> {
    for await (const { content } of readLedger<Progress>(this.runtime.context.store, this.hosted, PROGRESS_LEDGER)) {
      this.progress = content;
    }
    try {
      for (const { stage, aggregator } of gatherings.filter(({ wholes }) => wholes.members)) {
        this.members.set(stage.step, new OldMembers(aggregator, (group) => this.isOwn(stage, group)));
      }
      let pass = 0;
      for (const gathering of gatherings) {
        // A partition may lag behind the definition that the gaps were found by.
        await this.seedWholes(pass++, gathering, findings[gathering.stage.address] ?? NO_GAPS);
      }
      // The last first, since one may hand a revision on to the next.
      for (const members of [...this.members.values()].reverse()) {
        await this.seedMembers(pass++, members);
      }
    } finally {
      this.members.forEach((members) => members.close());
    }
  }

  /** It goes through those that are done too, since the members are gathered on the way. */
  private async seedWholes(pass: number, gathering: Gathering, gaps: Gaps): Promise<void> {
    const { wholes, stage, table } = gathering;
    const spare = new Dictionary();
    for (const slice of slicesOf(table.entries(), bytesOfGathered)) {
      await this.commit(pass, slice, (_, context) => {
        [gaps.lost, gaps.unplaced].forEach((span) => wholes.forget(span));
        for (const [key, gathered] of slice) {
          const isToSeed = !this.isDone(pass, key) && this.isOwn(stage, gathered.group);
          const old = OldWhole.of(gathering, gathered, gaps, isToSeed ? wholes.archive.dictionary : spare, context);
          old?.inputs.forEach((received, step) => this.members.get(step)?.add(old.whole.key, received));
          if (old && isToSeed) {
            wholes.seed(old.whole, context.steadyMs);
          }
        }
      });
    }
  }

  private async seedMembers(pass: number, members: OldMembers): Promise<void> {
    for (const slice of slicesOf(members.places(), bytesOfInputs)) {
      const places = slice.flatMap(([key, place]) => (this.isDone(pass, key) ? [] : place));
      await this.commit(pass, slice, (transaction, context) => transaction.load(members.seed(places, context)));
    }
  }

  /** Whether an earlier start has come so far. */
  private isDone(pass: number, key: string): boolean {
    const [donePass, doneKey] = this.progress;
    return pass === donePass ? Buffer.compare(Buffer.from(key), Buffer.from(doneKey)) <= 0 : pass < donePass;
  }

  private commit(
    pass: number,
    slice: Slice<unknown>,
    work: (transaction: Transaction, context: StreamContext) => Promise<void> | void
  ): Promise<void> {
    const { runtime, hosted } = this;
    const [last] = slice.at(-1) ?? [];
    const command = async (transaction: Transaction): Promise<void> => {
      await work(transaction, transaction.streamContext(hosted));
      if (last !== undefined && !this.isDone(pass, last)) {
        transaction.append(hosted, PROGRESS_LEDGER, [pass, last] satisfies Progress);
        transaction.keepLast(hosted, PROGRESS_LEDGER, 1);
      }
    };
    return runtime.run(command, { scope: scopeOf(hosted), alone: true });
  }
}
