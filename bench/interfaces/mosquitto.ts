import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';

import { type MqttClient, connectAsync } from 'mqtt';

import { Child } from '../harness/child';
import { freeAddresses, untilListening } from '../harness/ports';

/** Runs `work` with a client of an empty broker on loopback. */
export async function withMosquitto(
  folder: string,
  work: (url: string, client: MqttClient) => Promise<void>
): Promise<void> {
  const [address = ''] = await freeAddresses(1);
  const [host, port] = address.split(':');
  const file = join(folder, 'mosquitto.conf');
  const settings = ['allow_anonymous true', 'max_queued_messages 0', 'set_tcp_nodelay true', 'log_type error'];
  writeFileSync(file, [`user ${userInfo().username}`, `listener ${port} ${host}`, ...settings, ''].join('\n'));
  const broker = new Child('/usr/sbin/mosquitto', ['-c', file]);
  try {
    const url = `mqtt://${address}`;
    await untilListening(address);
    const client = await connectAsync(url, { protocolVersion: 5, properties: { receiveMaximum: 1000 } });
    await work(url, client).finally(() => client.endAsync(true));
  } finally {
    await broker.kill();
  }
}
