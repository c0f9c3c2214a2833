import type { Keys } from './secrets/keys';
import { secretFor as open } from './secrets/secrets';
import type { State } from './state';

export function secretFor(state: Pick<State, 'secrets'>, org: number, name: string, host: string): string {
  return open(undefined as unknown as Keys, state, org, name, host);
}
