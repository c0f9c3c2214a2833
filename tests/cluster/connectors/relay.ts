import { once } from 'node:events';
import net, { type AddressInfo } from 'node:net';

const closers: Array<() => void> = [];

afterEach(() => closers.splice(0).forEach((close) => close()));

/** Stands between clients and an MQTT broker on loopback. Its faults affect only the connections that are open. */
export async function startRelay(brokerPort: number) {
  const links: Array<{ client: net.Socket; broker: net.Socket }> = [];
  const server = net.createServer((client) => {
    const broker = net.connect(brokerPort, '127.0.0.1');
    links.push({ client, broker });
    client.pipe(broker).pipe(client);
    client.on('error', () => undefined).on('close', () => broker.destroy());
    broker.on('error', () => undefined).on('close', () => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const cut = () => links.splice(0).forEach(({ client }) => client.destroy());
  closers.push(cut, () => server.close());
  return {
    port,
    url: `mqtt://127.0.0.1:${port}`,
    /** What clients send is lost. */
    mute: () => links.forEach(({ client }) => client.unpipe().resume()),
    /** What the broker sends is lost. */
    deafen: () => links.forEach(({ broker }) => broker.unpipe().resume()),
    cut,
  };
}
