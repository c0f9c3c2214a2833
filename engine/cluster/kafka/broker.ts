import { createHash } from 'node:crypto';

import { Admin, type GenericError, Producer } from '@platformatic/kafka';

import { HOUR_MS } from '../../model/duration';
import { type Pool, placeOf } from '../partitions';

import { type Copy, type ThreadSetup, bufferOf } from './messages';

const MAX_SENDS_UNDER_WAY = 64;

/** One cluster's topics: one for each pool, with a partition for each of its own. */
export class Broker {
  private readonly producer: Producer<Buffer, Buffer>;
  private sendsUnderWay = 0;

  constructor(readonly setup: ThreadSetup) {
    this.producer = new Producer({ ...setup.options, retries: 0 });
  }

  /** Also names the pool's group. A collection's name may have letters that a topic's may not. */
  topicOf(collection: string | null): string {
    const digest = (name: string): string => createHash('sha256').update(name).digest('hex').slice(0, 8);
    const pool = collection === null ? 'home' : `${collection.replace(/[^a-z0-9]/gi, '-')}-${digest(collection)}`;
    return `weir.${this.setup.clusterId}.${pool}`;
  }

  async createTopic({ collection, partitions }: Pool): Promise<void> {
    const admin = new Admin({ ...this.setup.options, retries: 0 });
    try {
      await admin.createTopics({
        topics: [this.topicOf(collection)],
        partitions: partitions.length,
        replicas: -1,
        configs: ['retention.ms', 'segment.ms'].map((name) => ({ name, value: String(HOUR_MS) })),
      });
    } catch (error) {
      if (!(error as GenericError).findBy?.('apiId', 'TOPIC_ALREADY_EXISTS')) {
        throw error;
      }
    } finally {
      await admin.close();
    }
  }

  /** Tries once. The messages are in the database, where their partitions look if Kafka says nothing. */
  carry(copies: readonly Copy[]): void {
    if (this.sendsUnderWay >= MAX_SENDS_UNDER_WAY) {
      return;
    }
    const messages = copies.map((copy) => {
      const { collection, index } = placeOf(copy.partition);
      return { topic: this.topicOf(collection), partition: index, value: bufferOf(copy) };
    });
    this.sendsUnderWay += 1;
    this.producer
      .send({ messages, acks: 1 })
      .catch(() => this.producer.clearMetadata())
      .finally(() => (this.sendsUnderWay -= 1));
  }
}
