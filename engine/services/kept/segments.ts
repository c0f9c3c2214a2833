import { Byte } from '../../decode/bytes';
import type { Hosted } from '../../partition/hosted';
import { type Compressed, ascending, decompress, fromPlanes } from '../../partition/kept/compression';
import { findRecords } from '../../partition/kept/record-text';
import { Directory, type StoredSegment } from '../../partition/kept/segment';
import { keptLedger, keptPagesLedger } from '../../partition/kept/setting';
import { decode } from '../../store/encoding';
import type { Block, BlockHead, Store } from '../../store/store';
import type { Stream } from '../../streams/stream';

/** A merge or an expiry can come between any two reads of the store, but not again and again. */
const ATTEMPTS = 5;

const LEAST_RUN = 8;

/** Some events of a segment, in order of number. */
export interface Records {
  /** Of each, counted from the segment's first. */
  places: Uint16Array;
  text: Buffer;
  spans: Int32Array;
}

/** Its pages have been merged into another segment, or have expired, since it was read. */
class Superseded extends Error {}

/** One stored segment. Its parts are decompressed only when they are asked for. */
export class OpenSegment {
  readonly head: BlockHead;
  readonly first: number;
  readonly stored: StoredSegment;
  private ownDirectory: Directory | undefined;

  constructor(
    private readonly shelf: Shelf,
    { content, ...head }: Block
  ) {
    this.head = head;
    this.first = head.last - head.count + 1;
    this.stored = decode<StoredSegment>(content);
  }

  /** False if a merge came between the reading of its head and that of its content. */
  get isWhole(): boolean {
    return this.stored.count === this.head.count;
  }

  get directory(): Directory {
    return (this.ownDirectory ??= new Directory(this.stored));
  }

  /** The numbers of its pages in their ledger. */
  get pageNumbers(): number[] {
    const { counts = [], first = 0 } = this.stored.pages ?? {};
    return counts.map((_, page) => first + page);
  }

  /**
   * Its pages in the order of their text, each with the position in that order of its first event. Given `chosen`,
   * which is in that order too, only those with a chosen event.
   */
  async *pages(chosen?: Uint8Array): AsyncGenerator<{ position: number; places: Uint16Array; text: Buffer }> {
    const { count, text, pages } = this.stored;
    const isWanted = (from: number, to: number): boolean => chosen?.subarray(from, to).includes(1) ?? true;
    if (text && isWanted(0, count)) {
      yield { position: 0, places: ascending(count), text: decompress(text) };
    }
    let position = 0;
    for (const [page, length] of pages?.counts.entries() ?? []) {
      if (isWanted(position, position + length)) {
        const bytes = await this.shelf.page((pages?.first ?? 0) + page);
        yield { position, places: fromPlanes(bytes, 0, length), text: bytes.subarray(2 * length) };
      }
      position += length;
    }
  }

  /** `chosen` is in the order of the text, as the directory's hashes are. `isWanted` judges by place. */
  async records(chosen: Uint8Array | undefined, isWanted: (place: number) => boolean): Promise<Records> {
    const texts: Buffer[] = [];
    const ends: number[] = [];
    const found: number[] = [];
    let length = 0;
    for await (const { position, places, text } of this.pages(chosen)) {
      const spans = findRecords(text, places.length);
      for (let row = 0; row < places.length; row++) {
        ends.push(length + (spans[2 * row + 1] as number));
        if (chosen?.[position + row] !== 0 && isWanted(places[row] as number)) {
          found.push(
            places[row] as number,
            length + (spans[2 * row] as number),
            length + (spans[2 * row + 1] as number)
          );
        }
      }
      texts.push(text);
      length += text.length;
    }
    // With a line end after each record, the text is UTF-8 again.
    const text = Buffer.concat(texts);
    ends.forEach((end) => (text[end] = Byte.lineEnd));
    return inOrder(found, this.stored.count, text);
  }
}

/** `found` has the place, start and end of each record. */
function inOrder(found: readonly number[], count: number, text: Buffer): Records {
  const [places, spans] = [new Uint16Array(found.length / 3), new Int32Array((2 * found.length) / 3)];
  const entries = new Int32Array(found.length > 0 ? count : 0);
  for (let at = 0; at < found.length; at += 3) {
    entries[found[at] as number] = at + 1;
  }
  for (let place = 0, row = 0; row < places.length; place++) {
    const entry = entries[place] as number;
    if (entry > 0) {
      places[row] = place;
      spans[2 * row] = found[entry] as number;
      spans[2 * row++ + 1] = found[entry + 1] as number;
    }
  }
  return { places, text, spans };
}

export interface Visit<Found> {
  after?: number | undefined;
  upTo?: number | undefined;
  /** False if nothing in the segment with this head is wanted. */
  mayHold?(head: BlockHead): boolean;
  /** Reads what it needs of the events above `after`, and changes nothing: it may have to start again. */
  load(segment: OpenSegment, after: number): Promise<Found>;
}

/** Reads a run of neighbours with one query for each, where finding each by its number takes three. */
class ReadAhead {
  private segments: AsyncGenerator<OpenSegment> | undefined;
  private run = 0;
  private last = 0;

  constructor(private readonly shelf: Shelf) {}

  /** Undefined if it is not worth it yet, or the segment is no longer what the head says. */
  async take({ last, count }: BlockHead): Promise<OpenSegment | undefined> {
    this.run = last - count === this.last ? this.run + 1 : 0;
    this.last = last;
    this.segments = this.run < LEAST_RUN ? undefined : (this.segments ?? this.shelf.segments(last - count));
    const segment = (await this.segments?.next())?.value as OpenSegment | undefined;
    if (segment?.head.last === last && segment.head.count === count && segment.isWhole) {
      return segment;
    }
    this.run = this.segments ? 0 : this.run;
    return undefined;
  }
}

/** The kept events of one stream, as they are stored. */
export class Shelf {
  constructor(
    readonly store: Store,
    readonly hosted: Hosted,
    readonly root: Stream
  ) {}

  heads(after = 0, upTo?: number): AsyncIterable<BlockHead> {
    return this.store.heads(this.hosted.ledger(keptLedger(this.root)), { after, before: upTo && upTo + 1 });
  }

  async *segments(after = 0): AsyncGenerator<OpenSegment> {
    for await (const block of this.store.blocks(this.hosted.ledger(keptLedger(this.root)), { after })) {
      yield new OpenSegment(this, block);
    }
  }

  async page(number: number): Promise<Buffer> {
    const block = await this.blockWith(keptPagesLedger(this.root), number);
    if (!block) {
      throw new Superseded(`Page ${number} of the kept events of "${this.root.name}" is missing`);
    }
    return decompress(decode<Compressed>(block.content));
  }

  /** Meets each event once and in order, whatever is merged meanwhile. */
  async *visit<Found>({ after = 0, upTo, mayHold, load }: Visit<Found>): AsyncGenerator<Found> {
    const ahead = new ReadAhead(this);
    let done = after;
    for await (const head of this.heads(after, upTo)) {
      if (head.last <= done || mayHold?.(head) === false) {
        continue;
      }
      const from = Math.max(done, head.last - head.count);
      for (let attempt = 1; done < head.last && from >= this.root.record.kept.facts.goneUpTo; attempt++) {
        try {
          const segment = (attempt === 1 && (await ahead.take(head))) || (await this.segmentWith(from + 1));
          const found = await load(segment, from);
          done = segment.head.last;
          yield found;
        } catch (error) {
          if (!(error instanceof Superseded) || attempt === ATTEMPTS) {
            throw error;
          }
        }
      }
    }
  }

  private async segmentWith(number: number): Promise<OpenSegment> {
    const block = await this.blockWith(keptLedger(this.root), number);
    const segment = block && new OpenSegment(this, block);
    if (!segment?.isWhole) {
      throw new Superseded(`The kept event ${number} of "${this.root.name}" is missing`);
    }
    return segment;
  }

  private async blockWith(name: string, number: number): Promise<Block | undefined> {
    for await (const block of this.store.blocks(this.hosted.ledger(name), { after: number - 1, before: number + 1 })) {
      return block;
    }
    return undefined;
  }
}
