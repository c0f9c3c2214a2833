const SMALLEST_BYTES = 256;

/** A larger extent has its slab to itself. */
const LARGEST_SHARED_BYTES = 32 * 1024;
const EXTENTS_PER_SLAB = 16;

/** Extents of one size. It goes to the garbage collector with the last that is in use. */
export class Slab {
  readonly bytes: Uint8Array;
  readonly view: DataView;
  /** Where the free ones begin. */
  readonly free: number[];

  constructor(
    readonly extentBytes: number,
    readonly extents: number
  ) {
    this.bytes = new Uint8Array(extentBytes * extents);
    this.view = new DataView(this.bytes.buffer);
    this.free = Array.from({ length: extents }, (_, index) => (extents - 1 - index) * extentBytes);
  }
}

/** Gives out runs of bytes off the heap, whose sizes are powers of two. */
export class Extents {
  /** Of all slabs. */
  bytes = 0;
  /** The slabs that have a free extent, by its size. */
  private readonly open = new Map<number, Set<Slab>>();

  /** A slab from whose `free` list the caller takes one extent, of at least this size. */
  slabFor(bytes: number): Slab {
    const size = Math.max(SMALLEST_BYTES, 2 ** (32 - Math.clz32(bytes - 1)));
    const open = this.openOf(size);
    let [slab] = open;
    if (!slab) {
      open.add((slab = new Slab(size, size > LARGEST_SHARED_BYTES ? 1 : EXTENTS_PER_SLAB)));
      this.bytes += slab.bytes.length;
    }
    if (slab.free.length === 1) {
      open.delete(slab);
    }
    return slab;
  }

  release(slab: Slab, start: number): void {
    const open = this.openOf(slab.extentBytes);
    open.add(slab);
    // The last small one stays, or a lone buffer would make a slab at each step of its growth.
    if (slab.free.push(start) === slab.extents && (open.size > 1 || slab.extents === 1)) {
      open.delete(slab);
      this.bytes -= slab.bytes.length;
    }
  }

  private openOf(size: number): Set<Slab> {
    const open = this.open.get(size) ?? new Set();
    this.open.set(size, open);
    return open;
  }
}
