import type { Store, Write } from '../../store/store';
import type { Stream } from '../../streams/stream';
import { parseJson, stringifyJson } from '../../values/json';
import type { Fields } from '../../values/value';
import { NEVER_MS } from '../sent-files/receipt-list';

/**
 * What format 1 has sent of a result, up to the part that is now one of its revisions. It is kept where it is not the
 * whole, as when each part had a base fee, so that the next difference can make up for it.
 */
export interface SumOfParts {
  /** That part's place among the stream's results. */
  number: number;
  values: Fields;
}

/** No header can hold a line end, so no Idempotency-Key meets one of these. */
function receiptKeyOf(key: string, revision: number): string {
  return `parts\n${key}\n${revision}`;
}

export function putSumOfParts({ address }: Stream, key: string, revision: number, sum: SumOfParts): Write {
  const receipt = { digest: '', answer: stringifyJson(sum), atMs: NEVER_MS };
  return { type: 'putReceipt', owner: address, key: receiptKeyOf(key, revision), ...receipt };
}

export async function readSumOfParts(
  store: Store,
  { address }: Stream,
  key: string,
  revision: number
): Promise<SumOfParts | undefined> {
  const receipt = revision > 1 ? await store.receipt(address, receiptKeyOf(key, revision)) : undefined;
  return receipt && (parseJson(receipt.answer) as unknown as SumOfParts);
}
