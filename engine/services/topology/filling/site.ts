import { Problem } from '../../../model/api/problem';
import type { Hosted } from '../../../partition/hosted';
import type { Runtime } from '../../../partition/runtime';
import { scopeOf } from '../../../partition/scope';
import type { Transaction } from '../../../partition/transaction';
import type { Topology } from '../../../topology/topology';

/** An edit, a rollback or a stop has ended the work. What is stored of it goes on in the topology that follows. */
class Interrupted extends Problem {
  constructor() {
    super(503, 'The solution was changed or stopped while its leaves were being filled. Ask again.');
  }
}

/** One revision of one topology, for work that may outlast it. */
export class FillSite {
  constructor(
    readonly runtime: Runtime,
    readonly hosted: Hosted,
    readonly topology: Topology
  ) {}

  get isCurrent(): boolean {
    const { runtime, hosted, topology } = this;
    const { solution } = runtime.latestState.at(scopeOf(hosted)) ?? {};
    return !runtime.isClosing && solution?.topologies.get(topology.definition.name) === topology;
  }

  checkCurrent(): void {
    if (!this.isCurrent) {
      throw new Interrupted();
    }
  }

  /** Resolves at a moment when all that the topology holds is stored. */
  async committed(): Promise<void> {
    await this.runtime.state(scopeOf(this.hosted));
    this.checkCurrent();
  }

  /** While the command runs, the store has every result that the topology has taken. */
  run<Answer>(command: (transaction: Transaction) => Answer | Promise<Answer>): Promise<Answer> {
    return this.runtime.run(
      (transaction) => {
        this.checkCurrent();
        return command(transaction);
      },
      { scope: scopeOf(this.hosted), alone: true }
    );
  }
}
