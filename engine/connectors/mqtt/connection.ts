import { once } from 'node:events';
import net from 'node:net';
import tls from 'node:tls';

import type { IClientOptions, IConnackPacket, MqttClient } from 'mqtt';

import { guardSocket } from '../../client/outward';
import type { MqttSettings } from '../../model/definition/connectors';
import { SECOND_MS } from '../../model/duration';
import type { Link } from '../connector';
import { addressOf, credentialsAt } from '../credentials';
import { abortable } from '../waits';

const KEEPALIVE_SECONDS = 30;
const CONNECT_WITHIN_MS = 10 * SECOND_MS;
const CLOSE_WITHIN_MS = SECOND_MS;

export interface MqttConnection {
  client: MqttClient;
  welcome: IConnackPacket;
  /** Aborts with the cause when the connection is lost, or the connector is stopped. */
  signal: AbortSignal;
  close(): Promise<void>;
}

/** Every broker must take 23 letters and digits. */
export function clientIdOf({ clientId }: MqttSettings, link: Link): string {
  return clientId ?? `weir${link.id}`;
}

/** One connection, which does not come back by itself. A session's messages may reach `handleMessage` at once. */
export async function connectMqtt(
  settings: MqttSettings,
  link: Link,
  options: IClientOptions,
  handleMessage?: MqttClient['handleMessage']
): Promise<MqttConnection> {
  const address = addressOf(settings.url);
  const credentials = credentialsAt(address, settings, link);
  const { MqttClient } = await import('./library');
  link.signal.throwIfAborted();

  const servername = net.isIP(address.host) ? undefined : address.host;
  const socket = /^mqtts:/i.test(settings.url)
    ? tls.connect({ ...address, ...credentials.tls, servername })
    : net.connect(address);
  const ending = new AbortController();
  const stop = (): void => ending.abort(link.signal.reason);
  link.signal.addEventListener('abort', stop);
  socket.setNoDelay().on('error', (error) => ending.abort(error));
  guardSocket(socket, address.host);

  const client = new MqttClient(() => socket, {
    clientId: clientIdOf(settings, link),
    protocolVersion: settings.version === 5 ? 5 : 4,
    username: settings.username,
    password: credentials.password,
    keepalive: KEEPALIVE_SECONDS,
    connectTimeout: CONNECT_WITHIN_MS,
    reconnectPeriod: 0,
    resubscribe: false,
    ...options,
  });
  client.handleMessage = handleMessage ?? client.handleMessage;
  client.on('error', (error) => ending.abort(error));
  client.on('close', () => ending.abort(new Error('The broker closed the connection')));

  const close = async (): Promise<void> => {
    link.signal.removeEventListener('abort', stop);
    if (client.connected && !socket.destroyed) {
      // An orderly end, so that the last acknowledgements are not lost in a reset.
      client.end(false);
      await once(socket, 'close', { signal: AbortSignal.timeout(CLOSE_WITHIN_MS) }).catch(() => undefined);
    }
    client.end(true);
    socket.destroy();
  };
  try {
    const welcomed = new Promise<IConnackPacket>((resolve) => client.once('connect', resolve));
    return { client, welcome: await abortable(welcomed, ending.signal), signal: ending.signal, close };
  } catch (error) {
    await close();
    throw error;
  }
}
