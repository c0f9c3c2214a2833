import type { BlockEvents } from '../../decode/block-events';

/** Follows each record in a segment's text. No UTF-8 has this byte. */
const RECORD_END = 0xff;

/** A copy of the records from `spans[2 * row]` up to `spans[2 * row + 1]`. Those one byte apart are copied together. */
function recordText(bytes: Uint8Array, spans: Int32Array): Buffer {
  let length = 0;
  for (let at = 0; at < spans.length; at += 2) {
    length += (spans[at + 1] as number) - (spans[at] as number) + 1;
  }
  const text = Buffer.allocUnsafe(length);
  for (let from = 0, to = 2, written = 0; from < spans.length; from = to, to += 2) {
    while (spans[to] === (spans[to - 1] as number) + 1) {
      to += 2;
    }
    const start = spans[from] as number;
    text.set(bytes.subarray(start, spans[to - 1]), written);
    for (let at = from + 1; at < to; at += 2) {
      text[written + (spans[at] as number) - start] = RECORD_END;
    }
    written += (spans[to - 1] as number) - start + 1;
  }
  return text;
}

/** What was no JSON is kept as the text that its rejection shows, since a broker's message has no other. */
export function textOf({ written: { bytes, spans, header }, unreadable, length }: BlockEvents): Buffer {
  const parts: Buffer[] = [];
  let from = 0;
  for (const [row, { text }] of header ? [] : unreadable) {
    parts.push(recordText(bytes, spans.subarray(2 * from, 2 * row)), Buffer.from(text), Buffer.of(RECORD_END));
    from = row + 1;
  }
  const rest = recordText(bytes, spans.subarray(2 * from, 2 * length));
  return from === 0 ? rest : Buffer.concat([...parts, rest]);
}

/** Where each of the records lies. */
export function findRecords(text: Buffer, count: number): Int32Array {
  const spans = new Int32Array(2 * count);
  for (let at = 0, start = 0; at < spans.length; at += 2) {
    const end = text.indexOf(RECORD_END, start);
    spans[at] = start;
    spans[at + 1] = end;
    start = end + 1;
  }
  return spans;
}
