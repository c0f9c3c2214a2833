import type { FileEntry } from '@zip.js/zip.js';
import { SaxesParser } from 'saxes';

import { MAX_BODY_BYTES } from '../../../model/api/events';
import { Problem } from '../../../model/api/problem';
import { type ByteRanges, inMebibytes } from '../container';
import { filesInZip } from '../zip';

const MAX_DEPTH = 64;
const MAX_PARTS = 20_000;

/** A sheet unpacks to some 10 times its size, and a bomb to 1,000 times. A small part is harmless either way. */
const GROWTH = { most: 200, aboveBytes: 32 * 2 ** 20 };

export type Attributes = Partial<Record<string, string>>;

/** Hears an XML part. Names come without their prefixes, which differ from writer to writer. */
export interface XmlListener {
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

export function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** A parser that holds little, whatever it is given. */
function parserFor(path: string, listener: XmlListener): { write(text: string): void; close(): void } {
  const parser = new SaxesParser({ position: false, xmlns: false });
  let depth = 0;
  let lengthSinceTag = 0;
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) {
      throw new Error(`${path} is nested more than ${MAX_DEPTH} deep`);
    }
    lengthSinceTag = 0;
    listener.open(localName(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    listener.close?.(localName(name));
  });
  parser.on('text', (text) => listener.text?.(text));
  parser.on('cdata', (text) => listener.text?.(text));
  return {
    write(text) {
      if ((lengthSinceTag += text.length) > MAX_BODY_BYTES) {
        throw new Problem(413, `The workbook has a text of more than ${inMebibytes(MAX_BODY_BYTES)} in ${path}`);
      }
      parser.write(text);
    },
    close: () => void parser.close(),
  };
}

/** The parts of a workbook, which is a ZIP archive of XML files. */
export class Archive {
  private constructor(private readonly parts: Map<string, FileEntry>) {}

  static async open(file: ByteRanges): Promise<Archive> {
    const parts = await filesInZip(
      file,
      MAX_PARTS,
      `A workbook has at most ${MAX_PARTS.toLocaleString('en-US')} parts`
    );
    return new Archive(new Map([...parts].map(([path, part]) => [path.toLowerCase(), part])));
  }

  has(path: string): boolean {
    return this.parts.has(path.toLowerCase());
  }

  /** A part in pieces, each with the share of it that has been read. */
  async *texts(path: string, limitBytes: number): AsyncGenerator<{ text: string; share: number }> {
    const part = this.parts.get(path.toLowerCase());
    if (!part) {
      throw new Error(`${path} is missing`);
    }
    const { uncompressedSize: size, compressedSize } = part;
    const mostBytes = Math.min(limitBytes, Math.max(GROWTH.aboveBytes, GROWTH.most * compressedSize));
    if (size > mostBytes) {
      const excess = `${path} in the workbook unpacks to ${inMebibytes(size)}, and at most ${inMebibytes(mostBytes)} are read`;
      throw new Problem(413, `${excess}: save the sheet as CSV`);
    }

    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const pieces = readable.getReader();
    // The library refuses a part that is longer than it claims.
    const failure = part.getData(writable).then(
      () => undefined,
      (error: unknown) => (pieces.cancel().catch(() => undefined), { error })
    );
    const decoder = new TextDecoder('utf-8', { fatal: true });
    try {
      for (let done = 0, next = await pieces.read(); !next.done; next = await pieces.read()) {
        yield { text: decoder.decode(next.value, { stream: true }), share: (done += next.value.length) / size };
      }
      const failed = await failure;
      if (failed) {
        throw failed.error;
      }
    } finally {
      await pieces.cancel().catch(() => undefined);
    }
  }

  /** Parses a part a piece at a time, and yields the share that is done after each. */
  async *steps(path: string, limitBytes: number, listener: XmlListener): AsyncGenerator<number> {
    const parser = parserFor(path, listener);
    for await (const { text, share } of this.texts(path, limitBytes)) {
      parser.write(text);
      yield share;
    }
    parser.close();
  }

  async parse(path: string, limitBytes: number, listener: XmlListener): Promise<void> {
    const steps = this.steps(path, limitBytes, listener);
    while (!(await steps.next()).done) {
      // The listener has heard the piece.
    }
  }
}
