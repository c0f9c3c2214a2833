import { putRecord } from '../records';
import type { Runtime } from '../runtime';
import type { State } from '../state';
import type { Transaction } from '../transaction';

import type { Keys } from './keys';
import { type UrlOwner, urlBinding, urlWarnings } from './urls';

function resealUrls(transaction: Transaction): void {
  const { keys } = transaction.context;
  for (const hosted of transaction.state.solutions.values()) {
    const owner: UrlOwner = hosted.record;
    const entries = Object.entries(owner.sealedUrls ?? {}).map(([placeholder, sealed]): [string, string] => [
      placeholder,
      keys.reseal(sealed, urlBinding(owner, placeholder)),
    ]);
    if (entries.some(([placeholder, sealed]) => sealed !== owner.sealedUrls?.[placeholder])) {
      hosted.record = { ...hosted.record, ...{ sealedUrls: Object.fromEntries(entries) } };
      transaction.write(putRecord('solution', hosted.record.uid, hosted.record));
    }
  }
}

/** Moves all that an old key has sealed to the current one, so that the old one is no longer needed. */
export function reseal(runtime: Runtime): Promise<void> {
  return runtime.run(resealUrls, { alone: true });
}

/** For the engine's status: what an organisation cannot use, since its key is missing. */
export function keyWarnings(keys: Keys, state: State, org: number): string[] {
  return [...new Set(state.solutionsOf(org).flatMap(({ record }) => urlWarnings(keys, record)))];
}
