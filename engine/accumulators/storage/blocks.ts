const BLOCK_BITS = 11;
const MAX_BLOCKS_PER_PAGE = 1 << BLOCK_BITS;
const MAX_PAGE_WORDS = 16_384;

/** A page's objects on the heap. */
const PAGE_OVERHEAD_BYTES = 500;

/** Blocks of one size. The free ones form a list through their first words. */
export class BlockPage {
  readonly words: Int32Array;
  readonly view: DataView;
  readonly buffer: Buffer;
  used = 0;
  firstFree = 0;
  /** Its place among the pages that have a free block. */
  openAt = -1;

  constructor(
    readonly id: number,
    readonly blockWords: number,
    readonly blockCount: number
  ) {
    this.words = new Int32Array(blockWords * blockCount);
    this.view = new DataView(this.words.buffer);
    this.buffer = Buffer.from(this.words.buffer);
    for (let block = 0; block < blockCount; block++) {
      this.words[block * blockWords] = block + 1;
    }
  }

  /** The word at which one of its blocks begins. */
  startOf(address: number): number {
    return (address & (MAX_BLOCKS_PER_PAGE - 1)) * this.blockWords;
  }
}

/**
 * A slab allocator of blocks of 32-bit words, since a typed array for each of a million small sets would take several
 * times their size. A block never moves, its address is never 0, and an empty page is given back.
 */
export class Blocks {
  bytes = 0;
  private pages: Array<BlockPage | undefined> = [undefined];
  private freeIds: number[] = [];
  /** By block size, the pages that have a free block. */
  private readonly open = new Map<number, BlockPage[]>();

  pageOf(address: number): BlockPage {
    return this.pages[address >>> BLOCK_BITS] as BlockPage;
  }

  /** The block is filled with zeros. */
  allocate(words: number): number {
    const open = this.openPages(words);
    const page = open[open.length - 1] ?? this.addPage(words);
    const block = page.firstFree;
    const start = block * words;
    page.firstFree = page.words[start] as number;
    page.words.fill(0, start, start + (page.blockCount === 1 ? 1 : words));
    if (++page.used === page.blockCount) {
      this.close(page);
    }
    return page.id * MAX_BLOCKS_PER_PAGE + block;
  }

  free(address: number): void {
    const page = this.pageOf(address);
    page.words[page.startOf(address)] = page.firstFree;
    page.firstFree = address & (MAX_BLOCKS_PER_PAGE - 1);
    if (page.used-- === page.blockCount) {
      page.openAt = this.openPages(page.blockWords).push(page) - 1;
    }
    if (page.used === 0 && !this.isSpare(page)) {
      this.close(page);
      this.pages[page.id] = undefined;
      this.freeIds.push(page.id);
      this.bytes -= page.words.byteLength + PAGE_OVERHEAD_BYTES;
    }
  }

  /** One small page of each size stays, or a slot that is filled and cleared in turn would make a page each time. */
  private isSpare(page: BlockPage): boolean {
    return page.blockCount > 1 && page.words.length <= 512 && this.openPages(page.blockWords).length === 1;
  }

  private openPages(words: number): BlockPage[] {
    let open = this.open.get(words);
    if (!open) {
      this.open.set(words, (open = []));
    }
    return open;
  }

  /** Pages grow with the whole, so that a table of a few values stays small. */
  private addPage(words: number): BlockPage {
    const pageWords = Math.min(MAX_PAGE_WORDS, Math.max(this.bytes / 32, Math.min(2 * words, 512), 64));
    const blockCount = Math.max(1, Math.min(MAX_BLOCKS_PER_PAGE, Math.floor(pageWords / words)));
    const page = new BlockPage(this.freeIds.pop() ?? this.pages.length, words, blockCount);
    this.pages[page.id] = page;
    page.openAt = this.openPages(words).push(page) - 1;
    this.bytes += page.words.byteLength + PAGE_OVERHEAD_BYTES;
    return page;
  }

  private close(page: BlockPage): void {
    const open = this.openPages(page.blockWords);
    const moved = open.pop() as BlockPage;
    if (moved !== page) {
      open[(moved.openAt = page.openAt)] = moved;
    }
  }
}
