/** Orders sessions, as ids or slots, by their end. Those that end together stay in the order in which they were added. */
export class ClosingOrder {
  private readonly idsByEnd = new Map<number, number[]>();

  add(endMs: number, id: number): void {
    const ids = this.idsByEnd.get(endMs);
    if (ids) {
      ids.push(id);
    } else {
      this.idsByEnd.set(endMs, [id]);
    }
  }

  *sessions(): Generator<number> {
    for (const endMs of Float64Array.from(this.idsByEnd.keys()).sort()) {
      yield* this.idsByEnd.get(endMs) ?? [];
    }
  }
}
