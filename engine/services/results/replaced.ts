import type { ReplacementsBlock } from '../../partition/result-blocks';
import { loadReplacements } from '../../results/block/replacements';
import { RevisionIndex } from '../../results/revision-index';
import { decode } from '../../store/encoding';
import type { LedgerId, Store } from '../../store/store';

/** Both ends are included. */
export interface SpanMs {
  fromMs: number;
  toMs: number;
}

/** The store takes no infinite bound. */
function finite(ms: number): number | undefined {
  return Number.isFinite(ms) ? ms : undefined;
}

/** What has been replaced of the results above a number whose times lie in a span. It reads only their replacements. */
export class ReplacedResults {
  readonly index = new RevisionIndex();
  /** It knows the replacements up to this number. */
  upTo: number;

  constructor(
    private readonly span: SpanMs,
    private readonly after: number
  ) {
    this.upTo = after;
  }

  /** Whether it serves a read of this span and above this number, which sees the replacements up to `upTo`. */
  serves({ fromMs, toMs }: SpanMs, after: number, upTo: number): boolean {
    return this.span.fromMs <= fromMs && toMs <= this.span.toMs && this.after <= after && this.upTo <= upTo;
  }

  /** Goes on to a number. It gives its size in bytes after each block, so that the caller can count that and pause. */
  async *catchUp(store: Store, ledger: LedgerId, upTo: number): AsyncGenerator<number> {
    const { fromMs, toMs } = this.span;
    if (this.upTo >= upTo) {
      return;
    }
    for await (const block of store.blocks(ledger, { after: this.upTo, fromMs: finite(fromMs), toMs: finite(toMs) })) {
      if (block.last > upTo) {
        break;
      }
      const [first, content] = decode<ReplacementsBlock>(block.content);
      this.index.add(loadReplacements(content), first, fromMs, toMs);
      this.upTo = block.last;
      yield this.index.bytes;
    }
    this.upTo = upTo;
  }
}
