import type { Problem } from '../../model/api/problem';
import { type Scope, keyOf } from '../scope';

export interface Lock {
  /** Without one, it covers everything. */
  readonly scope: Scope | undefined;
  /** Why it will not be released soon, so that nobody waits for it. */
  fault: Problem | undefined;
}

function covers({ scope: locked }: Lock, asked: Scope | undefined): boolean {
  return (
    !locked ||
    !asked ||
    (locked.org === asked.org &&
      (locked.solution === undefined || asked.solution === undefined || locked.solution === asked.solution))
  );
}

/** Where memory differs from the store: from a transaction's start to its commit, or to the end of its rollback. */
export class Locks {
  private readonly held = new Set<Lock>();
  private readonly counts = new Map<string, number>();
  private readonly waiters: Array<() => void> = [];

  get isEmpty(): boolean {
    return this.held.size === 0;
  }

  acquire(scope: Scope | undefined): Lock {
    const lock = { scope, fault: undefined };
    this.held.add(lock);
    this.count(lock, 1);
    return lock;
  }

  release(lock: Lock): void {
    this.held.delete(lock);
    this.count(lock, -1);
    this.notify();
  }

  fail(lock: Lock, fault: Problem): void {
    lock.fault = fault;
    this.notify();
  }

  /** Whether there is a lock on exactly this scope. */
  has(scope: Scope): boolean {
    return this.counts.has(keyOf(scope));
  }

  faultIn(scope: Scope | undefined): Problem | undefined {
    for (const lock of this.held) {
      if (lock.fault && covers(lock, scope)) {
        return lock.fault;
      }
    }
    return undefined;
  }

  /** Resolves when nothing in the scope is locked. */
  async cleared(scope: Scope | undefined): Promise<void> {
    while ([...this.held].some((lock) => covers(lock, scope))) {
      const fault = this.faultIn(scope);
      if (fault) {
        throw fault;
      }
      await new Promise<void>((resolve) => this.waiters.push(resolve));
    }
  }

  private count({ scope }: Lock, change: number): void {
    if (scope) {
      const key = keyOf(scope);
      const count = (this.counts.get(key) ?? 0) + change;
      if (count > 0) {
        this.counts.set(key, count);
      } else {
        this.counts.delete(key);
      }
    }
  }

  private notify(): void {
    this.waiters.splice(0).forEach((waiter) => waiter());
  }
}
