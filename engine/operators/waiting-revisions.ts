import type { StreamContext } from '../exchange/context';
import type { Outline } from '../plan/outline';
import { streamsFrom } from '../plan/ways';
import type { Notes } from '../results/notes';

/** A revision takes the place of the one before it among the rejected events too. `host` is the stream that makes it. */
export function settleWaiting(notes: Notes, host: Outline, context: StreamContext): void {
  for (const [address, ticket] of notes.takeWaiting()) {
    if (streamsFrom(host).some((stream) => stream.address === address)) {
      context.exchange.send(address, { kind: 'settle', ticket }, context);
    }
  }
}
