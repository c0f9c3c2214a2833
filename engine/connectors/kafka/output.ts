import type { ClusterTopicMetadata } from '@platformatic/kafka';

import type { OutputSettings } from '../../model/definition/connectors';
import { fieldReader } from '../../values/fields';
import type { OutputConnector } from '../connector';
import { refusalsOf, textOf } from '../deliveries';
import { abortable } from '../waits';

import { openKafka } from './client';
import { refusalsIn } from './refusals';

const ALL_REPLICAS = -1;

export const kafkaOutput: OutputConnector<OutputSettings['kafka']> = async (settings, link) => {
  const { topic } = settings;
  const readKey = settings.key === undefined ? undefined : fieldReader(settings.key);
  const { library, client, signal, close } = await openKafka(
    settings,
    link,
    ({ Producer }, options) => new Producer({ ...options, acks: ALL_REPLICAS })
  );
  const countPartitions = async (): Promise<number> => {
    const { topics } = await abortable(client.metadata({ topics: [topic] }), signal);
    return (topics.get(topic) as ClusterTopicMetadata).partitionsCount;
  };
  try {
    await countPartitions();
  } catch (error) {
    await close();
    throw error;
  }

  return {
    batchSize: 1000,
    lost: signal,
    async send(results) {
      const partitions = await countPartitions();
      const messages = results.map(({ id, data, json }) => {
        const key = Buffer.from(readKey ? textOf(readKey(data)) : id);
        const message = { topic, key, value: Buffer.from(json) };
        // Kafka keeps order only within a partition. A key lands where Kafka's Java client puts it.
        return { ...message, partition: readKey ? library.compatibilityPartitioner(message, key) % partitions : 0 };
      });
      try {
        await abortable(client.send({ messages }), signal);
        return new Map();
      } catch (error) {
        const refusals = refusalsIn(error, library);
        if (!refusals) {
          throw error;
        }
        const reasons = messages.map(({ partition }) => refusals.get(partition));
        return refusalsOf(results, (index) => reasons[index]);
      }
    },
    close,
  };
};
