import { joinTime } from '../../batch/times';

const NONE: readonly string[] = [];

/** The table that holds a subtotal's states. */
export interface StateTable {
  release(subtotal: Subtotal): void;
}

/** Some leaves added up. Buckets, cells and nodes that have the same leaves share one. */
export class Subtotal {
  leaves = 0;
  stale = 0;
  /** How many leaves and reports make the nodes above them exist. */
  naming = 0;
  newestMs = -Infinity;
  newestNanos = 0;
  /** The back ends whose leaves belong here and are not known. */
  missing = NONE;

  /** With no table, no KPI has a value in it. */
  constructor(
    readonly table?: StateTable,
    readonly slot = -1
  ) {}

  /** No leaves, but it makes the nodes above it exist. */
  static naming(): Subtotal {
    const subtotal = new Subtotal();
    subtotal.naming = 1;
    return subtotal;
  }

  get newest(): bigint | undefined {
    return this.newestMs === -Infinity ? undefined : joinTime(this.newestMs, this.newestNanos);
  }

  /** Only whoever made it does this, and once. */
  release(): void {
    this.table?.release(this);
  }

  resetCounts(): void {
    this.leaves = this.stale = this.naming = this.newestNanos = 0;
    this.newestMs = -Infinity;
    this.missing = NONE;
  }

  addCounts(part: Subtotal): void {
    this.leaves += part.leaves;
    this.stale += part.stale;
    this.naming += part.naming;
    this.noteTime(part.newestMs, part.newestNanos);
    if (part.missing.length > 0 && part.missing.some((name) => !this.missing.includes(name))) {
      this.missing = [...new Set([...this.missing, ...part.missing])].sort();
    }
  }

  noteTime(ms: number, nanos: number): void {
    if (ms > this.newestMs || (ms === this.newestMs && nanos > this.newestNanos)) {
      this.newestMs = ms;
      this.newestNanos = nanos;
    }
  }
}

/** Some rows of a batch, ascending, and the subtotal that each goes into. */
export class Targets {
  readonly rows: number[] = [];
  readonly subtotals: Subtotal[] = [];

  push(row: number, subtotal: Subtotal): void {
    this.rows.push(row);
    this.subtotals.push(subtotal);
  }
}
