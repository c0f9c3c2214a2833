import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

import { until } from './until';

export async function freeAddresses(count: number): Promise<string[]> {
  const probes = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const addresses = probes.map((probe) => `127.0.0.1:${(probe.address() as AddressInfo).port}`);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return addresses;
}

export function untilListening(address: string): Promise<void> {
  const [host, port] = address.split(':');
  return until(() => {
    const socket = connect(Number(port), host);
    return once(socket, 'connect').then(
      () => Boolean(socket.destroy()),
      () => false
    );
  });
}
