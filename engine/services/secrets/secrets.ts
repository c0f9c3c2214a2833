import { Problem } from '../../model/api/problem';
import type { SecretRequest, SecretSummary } from '../../model/api/secrets';
import type { Actor } from '../../partition/context';
import { type SecretRecord, dropRecord, putRecord, scopedId } from '../../partition/records';
import type { Runtime } from '../../partition/runtime';
import { ENGINE_SCOPE } from '../../partition/scope';
import { type Binding, type Keys, missingKeyMessage } from '../../partition/secret-keys';
import type { State } from '../../partition/state';
import type { Transaction } from '../../partition/transaction';
import { timestampOf } from '../../sessions/views';

/** With its hosts, so that not even a changed store can send it elsewhere. */
export function secretBinding({ org, name, hosts }: Pick<SecretRecord, 'org' | 'name' | 'hosts'>): Binding {
  return ['secret', org, name, ...hosts];
}

export function missingSecretMessage(name: string): string {
  return missingKeyMessage(`The secret "${name}"`, 'set the secret again');
}

export function storeSecret(transaction: Transaction, record: SecretRecord): void {
  const id = scopedId(record.org, record.name);
  transaction.state.secrets.set(id, record);
  transaction.write(putRecord('secret', id, record));
}

function shown({ name, hosts, updatedAtMs, updatedBy }: SecretRecord): SecretSummary {
  return { name, hosts, updatedAt: timestampOf(updatedAtMs), updatedBy };
}

export function secretsOf(state: State, org: number): SecretSummary[] {
  return [...state.secrets.values()]
    .filter((secret) => secret.org === org)
    .map(shown)
    .sort((one, other) => one.name.localeCompare(other.name));
}

function found(state: Pick<State, 'secrets'>, org: number, name: string): SecretRecord {
  const secret = state.secrets.get(scopedId(org, name));
  if (!secret) {
    throw new Problem(404, `There is no secret "${name}"`);
  }
  return secret;
}

/** The only way to a secret's value. `host` is the host:port that it is about to be sent to. */
export function secretFor(keys: Keys, state: Pick<State, 'secrets'>, org: number, name: string, host: string): string {
  const secret = found(state, org, name);
  if (!secret.hosts.includes(host.toLowerCase())) {
    throw new Problem(403, `The secret "${name}" is not for ${host}. To allow that, set it again with this host.`);
  }
  const value = keys.open(secret.sealed, secretBinding(secret));
  if (value === undefined) {
    throw new Problem(503, missingSecretMessage(name));
  }
  return value;
}

/** The hosts can only be set together with the value, so nobody can redirect a secret that they do not know. */
export function putSecret(
  runtime: Runtime,
  { org, name: updatedBy }: Actor,
  name: string,
  { value, hosts }: SecretRequest
): Promise<SecretSummary> {
  return runtime.run(
    (transaction) => {
      const secret = { org, name, hosts: hosts.map((host) => host.toLowerCase()) };
      const sealed = transaction.context.keys.seal(value, secretBinding(secret));
      const record = { ...secret, sealed, updatedAtMs: transaction.nowMs, updatedBy };
      storeSecret(transaction, record);
      return shown(record);
    },
    { scope: ENGINE_SCOPE }
  );
}

export function deleteSecret(runtime: Runtime, org: number, name: string): Promise<void> {
  return runtime.run(
    (transaction) => {
      found(transaction.state, org, name);
      transaction.state.secrets.delete(scopedId(org, name));
      transaction.write(dropRecord('secret', scopedId(org, name)));
    },
    { scope: ENGINE_SCOPE }
  );
}
