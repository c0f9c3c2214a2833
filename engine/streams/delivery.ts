import type { Exchange, Message, StreamContext } from '../exchange/context';
import { streamsFrom } from '../plan/ways';

import { publish, take } from './flow';
import { continueResending, recallAt } from './rejected/resend';
import { settle } from './rejected/settling';
import type { Stage, Stream } from './stream';

/** The exchange of a single partition: a message is delivered before `send` returns. */
export class InProcessExchange implements Exchange {
  private readonly streams: ReadonlyMap<string, Stream>;

  constructor(
    streams: Iterable<Stream>,
    private readonly stages: ReadonlyMap<string, Stage>
  ) {
    this.streams = new Map(Array.from(streams, (stream) => [stream.address, stream]));
  }

  send(address: string, message: Message, context: StreamContext): void {
    if (message.kind === 'results') {
      return publish(this.streams.get(address) as Stream, message.batch, context);
    }
    if (message.kind === 'settle') {
      return settle(this.streams.get(address) as Stream, message.ticket, context);
    }
    const stage = this.stages.get(address) as Stage;
    const { function: operator, aggregator, deduplicator } = stage.step;
    switch (message.kind) {
      case 'events':
        return take(stage, message.batch, context, message.skipped);
      case 'end':
        return aggregator?.endBatch(context);
      case 'hold':
        return deduplicator?.changeHold(message.change, context);
      case 'resend': {
        // A stream that has been removed since has taken its rejected events with it.
        const listedIn = streamsFrom(stage.stream).find(({ id }) => id === message.stream);
        if (listedIn && operator.journal && operator.addRecall) {
          return recallAt(operator, listedIn, message.resending, context);
        }
        return listedIn && continueResending(listedIn, message.resending, context, deduplicator);
      }
    }
  }
}
