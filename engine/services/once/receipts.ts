import type { Context } from '../../partition/context';
import type { Transaction } from '../../partition/transaction';
import { storeReceipt } from '../ingest/receipt-lives';

const OWNER = 'actions';

/** An action under an Idempotency-Key leaves two receipts: its request's digest before it begins, and then its answer. */
type Part = 'begun' | 'answer';

export interface KeptAnswer {
  status: number;
  /** JSON, or empty. */
  body: string;
  etag?: string | undefined;
}

/** Both are sealed: an answer may hold a new token, and a digest would let a secret's value be guessed. */
function put(transaction: Transaction, id: string, part: Part, text: string): void {
  const answer = transaction.context.keys.seal(text, [OWNER, id, part]);
  storeReceipt(transaction, OWNER, `${id} ${part}`, { digest: '', answer, atMs: transaction.steadyMs });
}

/** Null if it is there, but sealed with a key that the engine no longer has. */
async function read({ store, keys }: Context, id: string, part: Part): Promise<string | null | undefined> {
  const receipt = await store.receipt(OWNER, `${id} ${part}`);
  return receipt && (keys.open(receipt.answer, [OWNER, id, part]) ?? null);
}

export function noteBegun(transaction: Transaction, id: string, digest: string): void {
  put(transaction, id, 'begun', digest);
}

export function withdrawBegun(transaction: Transaction, id: string): void {
  transaction.write({ type: 'dropReceipt', owner: OWNER, key: `${id} begun` });
}

/** It replaces one that is there, since a job keeps its answer before its route does. */
export function keepAnswer(transaction: Transaction, id: string, answer: KeptAnswer): void {
  transaction.write({ type: 'dropReceipt', owner: OWNER, key: `${id} answer` });
  put(transaction, id, 'answer', JSON.stringify(answer));
}

/** What is known of an earlier request with this key. The digest is null if it cannot be read. */
export async function earlierAction(
  context: Context,
  id: string
): Promise<{ digest: string | null; answer: KeptAnswer | undefined } | undefined> {
  const digest = await read(context, id, 'begun');
  if (digest === undefined) {
    return undefined;
  }
  const answer = await read(context, id, 'answer');
  return { digest, answer: answer ? (JSON.parse(answer) as KeptAnswer) : undefined };
}
