import { type FileEntry, Reader, ZipReader } from '@zip.js/zip.js';

import { Problem } from '../../model/api/problem';

import type { ByteRanges } from './container';

class RangeReader extends Reader<ByteRanges> {
  constructor(private readonly file: ByteRanges) {
    super(file);
    this.size = file.size;
  }

  override async readUint8Array(start: number, length: number): Promise<Uint8Array> {
    // The library takes each array for the whole of its buffer.
    return new Uint8Array(await this.file.read(start, Math.min(start + length, this.file.size)));
  }
}

/** The files of a ZIP archive by their paths, with none unpacked. `excess` is the refusal of more than `most`. */
export async function filesInZip(file: ByteRanges, most: number, excess: string): Promise<Map<string, FileEntry>> {
  const zip = new ZipReader(new RangeReader(file), { useWebWorkers: false, checkCrc32: true });
  const files = new Map<string, FileEntry>();
  let count = 0;
  for await (const entry of zip.getEntriesGenerator()) {
    if (++count > most) {
      throw new Problem(413, excess);
    }
    if (!entry.directory) {
      files.set(entry.filename.replaceAll('\\', '/'), entry);
    }
  }
  return files;
}
