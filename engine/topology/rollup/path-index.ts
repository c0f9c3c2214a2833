import { KeyIndex, NO_KEY } from '../../state/key-index';
import type { Keys } from '../../state/keys';

import type { Cell } from './cell';

/** Finds the cell of a leaf by its `PathKeys`, in one step however many levels there are. */
export class PathIndex {
  private readonly index = new KeyIndex();
  private readonly cells: Array<Cell | undefined> = [];
  private readonly free: number[] = [];

  get bytes(): number {
    return this.index.bytes + 8 * (this.cells.length + this.free.length);
  }

  find(keys: Keys, row: number): Cell | undefined {
    const handle = this.index.find(keys, row);
    return handle === NO_KEY ? undefined : this.cells[this.index.valueAt(handle)];
  }

  add(keys: Keys, row: number, cell: Cell): void {
    const position = this.free.pop() ?? this.cells.length;
    this.cells[position] = cell;
    cell.pathHandle = this.index.add(keys, row, position);
  }

  delete({ pathHandle }: Cell): void {
    if (pathHandle !== NO_KEY) {
      const position = this.index.valueAt(pathHandle);
      this.cells[position] = undefined;
      this.free.push(position);
      this.index.delete(pathHandle);
    }
  }
}
