import type { OutputSettings } from '../../model/definition/connectors';
import { fieldOfLevel } from '../../model/definition/mqtt-topics';
import type { OutputConnector } from '../connector';

import { type MqttConnection, connectMqtt } from './connection';
import { type Publishing, publishAll } from './publish';
import { topicWriter } from './topics';

const RESULTS_A_COMMIT = 200;

/** Implementation specific error, and payload format invalid. */
const ABOUT_THE_MESSAGE = [0x83, 0x99];
/** Not authorized, and topic name invalid. */
const ABOUT_THE_TOPIC = [0x87, 0x90];

function publishingTo(template: string): Publishing {
  const topicOf = topicWriter(template);
  // A topic that all results share says nothing about one of them.
  const hasFields = template.split('/').some((level) => fieldOfLevel(level) !== undefined);
  return {
    topicOf: ({ data }) => topicOf(data),
    refusingCodes: [...ABOUT_THE_MESSAGE, ...(hasFields ? ABOUT_THE_TOPIC : [])],
  };
}

export const mqttOutput: OutputConnector<OutputSettings['mqtt']> = async (settings, link) => {
  const publishing = publishingTo(settings.topic);
  const connect = (): Promise<MqttConnection> => connectMqtt(settings, link, { clean: true });
  let connection = await connect();
  return {
    batchSize: RESULTS_A_COMMIT,
    get lost() {
      return connection.signal;
    },
    async send(results) {
      const refusals = await publishAll(connection, results, publishing);
      if (refusals.size > 0) {
        // The broker may have hung up, or be about to.
        await connection.close();
        connection = await connect();
      }
      return refusals;
    },
    close: () => connection.close(),
  };
};
