import { putRecord } from '../../partition/records';
import type { Runtime } from '../../partition/runtime';
import type { Keys } from '../../partition/secret-keys';
import type { State } from '../../partition/state';
import type { Transaction } from '../../partition/transaction';

import { missingSecretMessage, secretBinding, storeSecret } from './secrets';
import { urlBinding, urlWarnings } from './urls';

function resealSecrets(transaction: Transaction): void {
  for (const secret of transaction.state.secrets.values()) {
    const sealed = transaction.context.keys.reseal(secret.sealed, secretBinding(secret));
    if (sealed !== secret.sealed) {
      storeSecret(transaction, { ...secret, sealed });
    }
  }
}

function resealUrls(transaction: Transaction): void {
  const { keys } = transaction.context;
  for (const hosted of transaction.state.solutions.values()) {
    const { record } = hosted;
    const entries = Object.entries(record.sealedUrls ?? {}).map(([placeholder, sealed]): [string, string] => [
      placeholder,
      keys.reseal(sealed, urlBinding(record, placeholder)),
    ]);
    if (entries.some(([placeholder, sealed]) => sealed !== record.sealedUrls?.[placeholder])) {
      hosted.record = { ...record, sealedUrls: Object.fromEntries(entries) };
      transaction.write(putRecord('solution', record.uid, hosted.record));
    }
  }
}

/** Moves all that an old key has sealed to the current one, so that the old one is no longer needed. */
export function reseal(runtime: Runtime): Promise<void> {
  const command = (transaction: Transaction): void => {
    resealSecrets(transaction);
    resealUrls(transaction);
  };
  return runtime.run(command, { alone: true });
}

/** For the engine's status: what an organisation cannot use, since its key is missing. */
export function keyWarnings(keys: Keys, state: State, org: number): string[] {
  const secrets = [...state.secrets.values()]
    .filter((secret) => secret.org === org && keys.open(secret.sealed, secretBinding(secret)) === undefined)
    .map(({ name }) => missingSecretMessage(name));
  return [...secrets, ...new Set(state.solutionsOf(org).flatMap(({ record }) => urlWarnings(keys, record)))];
}
