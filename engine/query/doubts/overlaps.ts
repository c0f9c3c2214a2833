import { Grouping } from '../../values/grouping';
import { fieldReader } from '../../values/fields';
import { firstAbove } from '../../values/search';
import { textOf } from '../filters';
import type { Pacer } from '../pacer';

/** A way to cut events into results: by these fields, and by one kind of period. */
export interface Cut {
  groupBy: readonly string[];
  /** Its periods overlap, so they make no whole with any others. */
  slides: boolean;
  /** It lacks a field that the query groups or filters by. */
  isBlind: boolean;
  /** From the first start of its results to their last end. */
  fromMs: number;
  toMs: number;
  pieces: Piece[];
}

/** One result of a cut. */
export interface Piece {
  key: string;
  startMs: number;
  endMs: number;
  /** The times of its first and last events. */
  firstMs: number;
  lastMs: number;
  /** The time of its step in the answer, and the point there that holds it. Undefined if there is none. */
  stepMs: number | undefined;
  point: string | undefined;
}

/** Where the other results with a piece's events are: all in its own point, or some elsewhere. */
type Overlap = 'within' | 'beyond';

/** The pieces of one period. `point` is null if they are not all in the same. */
interface Extent {
  firstMs: number;
  lastMs: number;
  point: string | null;
}

/** The pieces of one cut that agree in the fields that it shares with another. */
class Kin {
  readonly steps = new Set<number | undefined>();
  private readonly byStart = new Map<number, Extent>();
  private sorted: { extents: Extent[]; lasts: number[] } | undefined;
  private readonly found = new Map<number, string | null | undefined>();

  add({ startMs, firstMs, lastMs, stepMs, point }: Piece): void {
    const known = this.byStart.get(startMs);
    this.steps.add(stepMs);
    this.byStart.set(startMs, {
      firstMs: Math.min(firstMs, known?.firstMs ?? Infinity),
      lastMs: Math.max(lastMs, known?.lastMs ?? -Infinity),
      point: known && known.point !== point ? null : (point ?? null),
    });
  }

  /** The one point of those that may have events in a period; null if it is not one, and undefined if none has any. */
  pointWithin({ startMs, endMs }: Piece): string | null | undefined {
    if (!this.found.has(startMs)) {
      const { extents, lasts } = (this.sorted ??= this.sort());
      let point: string | null | undefined;
      for (let at = firstAbove(lasts, startMs - 1); point !== null && at < extents.length; at++) {
        const extent = extents[at] as Extent;
        if (extent.firstMs >= endMs) {
          break;
        }
        point = point === undefined || point === extent.point ? extent.point : null;
      }
      this.found.set(startMs, point);
    }
    return this.found.get(startMs);
  }

  private sort(): NonNullable<Kin['sorted']> {
    const extents = [...this.byStart.values()].sort((one, other) => one.lastMs - other.lastMs);
    return { extents, lasts: extents.map(({ lastMs }) => lastMs) };
  }
}

function projection({ groupBy }: Cut, fields: readonly string[]): (piece: Piece) => string {
  const grouping = new Grouping(groupBy);
  const readers = fields.map(fieldReader);
  return ({ key }) => {
    const group = grouping.groupOf(key);
    return JSON.stringify(readers.map((read) => textOf(read(group))));
  };
}

/** Reports the points of one cut whose groups and periods may have events in the results of another. */
export async function findOverlaps(
  cut: Cut,
  other: Cut,
  pacer: Pacer,
  report: (point: string, overlap: Overlap) => void
): Promise<void> {
  const shared = cut.groupBy.filter((field) => other.groupBy.includes(field));
  const [nameOf, otherNameOf] = [projection(cut, shared), projection(other, shared)];
  const kins = new Map<string, Kin>();
  await pacer.each(other.pieces, (piece) => {
    const name = otherNameOf(piece);
    const kin = kins.get(name) ?? new Kin();
    kins.set(name, kin);
    kin.add(piece);
  });
  await pacer.each(cut.pieces, (piece) => {
    const kin = piece.point === undefined ? undefined : kins.get(nameOf(piece));
    if (!kin || piece.point === undefined) {
      return;
    }
    const found = kin.pointWithin(piece);
    // The other's results of the same step may hold events of this series, and cannot say which.
    const isHidden = other.isBlind && !cut.isBlind && kin.steps.has(piece.stepMs);
    if (isHidden || found !== undefined) {
      report(piece.point, isHidden || found !== piece.point ? 'beyond' : 'within');
    }
  });
}
