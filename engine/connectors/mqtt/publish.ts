import type { Delivery, Refusals } from '../connector';
import { describeFault } from '../faults';
import { abortable } from '../waits';

import type { MqttConnection } from './connection';

/** What brokers commonly allow, for those that do not say. */
const USUAL_IN_FLIGHT = 20;

/** The topic's length, the packet id, and the length of no properties. */
const VARIABLE_HEADER_BYTES = 5;

/** Mosquitto answers a message above its `message_size_limit` with a code that a PUBACK may not have. */
const UNREADABLE_REFUSAL = 'Invalid puback reason code';

export interface Publishing {
  topicOf(result: Delivery): string;
  /** The reason codes of MQTT 5 that are about one result. */
  refusingCodes: readonly unknown[];
}

/** The size of a PUBLISH of MQTT 5 at QoS 1. Its length is written with seven bits to a byte. */
function packetBytes(topic: string, payload: string): number {
  const length = VARIABLE_HEADER_BYTES + Buffer.byteLength(topic) + Buffer.byteLength(payload);
  return 1 + Math.ceil(length.toString(2).length / 7) + length;
}

/**
 * A broker may hang up when it refuses a message, and its answer can then be lost among others. So results that are left
 * unanswered count as refused with it, and are sent again in smaller parts. One that is sent alone needs an answer.
 */
export async function publishAll(
  { client, welcome, signal }: MqttConnection,
  results: readonly Delivery[],
  { topicOf, refusingCodes }: Publishing
): Promise<Refusals> {
  const { maximumPacketSize = Infinity, receiveMaximum = USUAL_IN_FLIGHT } = welcome.properties ?? {};
  const refusals = new Map<Delivery, string>();
  const unanswered = new Set(results);
  const publish = async (result: Delivery): Promise<void> => {
    const topic = topicOf(result);
    if (packetBytes(topic, result.json) > maximumPacketSize) {
      refusals.set(result, `The message is larger than the ${maximumPacketSize} bytes that the broker takes`);
    } else {
      await client.publishAsync(topic, result.json, { qos: 1 }).catch((error: Error & { code?: unknown }) => {
        if (!refusingCodes.includes(error.code)) {
          throw error;
        }
        refusals.set(result, `${error.message} (topic ${topic})`);
      });
    }
    unanswered.delete(result);
  };

  try {
    for (let from = 0; from < results.length; from += receiveMaximum) {
      signal.throwIfAborted();
      await abortable(Promise.all(results.slice(from, from + receiveMaximum).map(publish)), signal);
    }
  } catch (error) {
    const fault = describeFault(signal.reason);
    const isRefusal = fault.includes(UNREADABLE_REFUSAL);
    if (!signal.aborted || (results.length === 1 && !isRefusal)) {
      throw error;
    }
    const reason = isRefusal ? 'The broker refuses the message, as Mosquitto does above its message_size_limit' : fault;
    unanswered.forEach((result) => refusals.set(result, reason));
  }
  return refusals;
}
