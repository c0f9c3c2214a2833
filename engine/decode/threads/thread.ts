import { type MessagePort, parentPort } from 'node:worker_threads';

import { Problem } from '../../model/api/problem';
import { EventReader } from '../reader';

import type { ScanReply, ScanRequest } from './messages';

const port = parentPort as MessagePort;
const readers = new Map<number, EventReader>();

function answer({ reader: id, format, reading, maxRecords, bytes, last }: ScanRequest): ScanReply {
  const reader = readers.get(id) ?? new EventReader(format, reading, maxRecords);
  readers.delete(id);
  try {
    const { text, ...scan } = reader.read(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), last);
    if (!last) {
      readers.set(id, reader);
    }
    const start = text.byteOffset - bytes.byteOffset;
    return { scan, text: text.buffer === bytes.buffer ? [start, start + text.length] : text };
  } catch (error) {
    if (error instanceof Problem) {
      return { refusal: { status: error.status, message: error.message } };
    }
    throw error;
  }
}

port.on('message', (request: ScanRequest) => {
  const reply = answer(request);
  port.postMessage(reply, 'scan' in reply ? reply.scan.blocks.map(({ buffer }) => buffer) : []);
});
