import { once } from 'node:events';
import net, { type AddressInfo } from 'node:net';

import { until } from '../../../tests/processes/testing/command';
import { TestEngine } from '../../testing/test-engine';
import { settled } from '../testing/states';

import { InFlight } from './in-flight';

const [CONNECT, PUBACK, SUBSCRIBE, PINGREQ] = [1, 4, 8, 12];

let server: net.Server;

afterEach(() => void server?.close());

/** A broker of MQTT 3.1.1 that sends what it is told to. Mosquitto would take 65,535 messages to reuse a packet id. */
async function start() {
  const broker = { socket: undefined, hasSession: false, answersPings: true, acknowledged: 0, pinged: 0 };
  server = net.createServer((socket) => {
    broker.socket = socket.on('error', () => undefined);
    let bytes = Buffer.alloc(0);
    socket.on('data', (data) => {
      // Every packet here is shorter than 128 bytes.
      for (bytes = Buffer.concat([bytes, data]); bytes.length >= 2 + bytes[1]; bytes = bytes.subarray(2 + bytes[1])) {
        const type = bytes[0] >> 4;
        broker.acknowledged += Number(type === PUBACK);
        if (type === CONNECT) {
          socket.write(Buffer.from([0x20, 2, Number(broker.hasSession), 0]));
          broker.hasSession = true;
        } else if (type === SUBSCRIBE) {
          socket.write(Buffer.from([0x90, 3, bytes[2], bytes[3], 1]));
        } else if (type === PINGREQ && broker.answersPings) {
          socket.write(Buffer.from([0xd0, 0]));
          broker.pinged += 1;
        }
      }
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `mqtt://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const engine = await TestEngine.running([], {
    inputs: [{ name: 'in', mqtt: { url, topic: 't', version: '3.1.1' } }],
  });
  await settled(engine, 'in');

  /** Each message has the packet id 1, and a digit as its payload. */
  const deliver = async (...messages: Array<[digit: number, flag?: 'DUP']>) => {
    const expected = broker.acknowledged + messages.length;
    const packets = messages.map(([digit, flag]) => [flag ? 0x3a : 0x32, 6, 0, 1, 0x74, 0, 1, 0x30 + digit]);
    broker.socket.write(Buffer.from(packets.flat()));
    await until(() => broker.acknowledged === expected);
  };
  const restart = async () => {
    await engine.restart();
    broker.answersPings = true;
    await settled(engine, 'in');
  };
  const values = async () => (await engine.results()).map(({ value }) => value);
  return { engine, broker, deliver, restart, values };
}

test('equal messages with one packet id each count, also across a restart', async () => {
  const { broker, deliver, restart, values } = await start();
  broker.answersPings = false;
  await deliver([7]);
  await deliver([7]);
  await restart();
  await deliver([7]);
  expect(await values()).toEqual([7, 7, 7]);
});

test('a copy counts once, on the same connection and after any number of restarts', async () => {
  const { broker, deliver, restart, values } = await start();
  broker.answersPings = false;
  await deliver([7], [7, 'DUP']);
  await restart();
  await restart();
  await deliver([7, 'DUP']);
  expect(await values()).toEqual([7]);
});

test('a message that was only ever seen as a copy counts, though an equal one had its packet id', async () => {
  const { broker, deliver, restart, values } = await start();
  await deliver([7]);
  await until(() => broker.pinged === 1);
  await values();
  await restart();
  await deliver([7, 'DUP']);
  expect(await values()).toEqual([7, 7]);
});

test('a copy of another message with the same packet id counts', async () => {
  const { broker, deliver, restart, values } = await start();
  broker.answersPings = false;
  await deliver([7]);
  await restart();
  await deliver([8, 'DUP']);
  expect(await values()).toEqual([7, 8]);
});

test("nothing of a new session is taken for a copy of the old one's", async () => {
  const { broker, deliver, restart, values } = await start();
  broker.answersPings = false;
  await deliver([7]);
  broker.hasSession = false;
  await restart();
  await restart();
  await deliver([7, 'DUP']);
  expect(await values()).toEqual([7, 7]);
});

test.each([0, 1])(
  'a message of QoS %i counts once if its commit only seemed to fail, and the input goes on',
  async (qos) => {
    const { engine, broker, deliver, values } = await start();
    const { store } = engine.runtime.context;
    const commit = store.commit.bind(store);
    jest.spyOn(store, 'commit').mockImplementationOnce(async (writes) => {
      await commit(writes);
      throw new Error('no answer');
    });
    const { socket } = broker;
    socket.write(Buffer.from(qos === 0 ? [0x30, 4, 0, 1, 0x74, 0x37] : [0x32, 6, 0, 1, 0x74, 0, 1, 0x37]));
    await until(() => broker.socket !== socket);
    await settled(engine, 'in');
    await (qos === 0 ? deliver([8]) : deliver([7, 'DUP'], [8]));
    expect(await values()).toEqual([7, 8]);
  }
);

describe('with many messages in flight', () => {
  const packetOf = (messageId, dup = false) => ({ qos: 1, dup, messageId, topic: 't', payload: Buffer.from('7') });

  /** Commits the packets into `positions`, and gives the length of what that wrote. */
  async function take(inFlight, positions, packetIds) {
    let written = 0;
    const seen = packetIds.map((packetId) => inFlight.see(packetOf(packetId)));
    await inFlight.save(seen, async (moves) => {
      for (const { key, from, to } of moves) {
        expect(from).toBe(positions.get(key));
        positions.set(key, to);
        written += to.length;
      }
      return true;
    });
    return written;
  }

  test('a commit writes what changed, and every copy is still known after a restart', async () => {
    const [positions, inFlight] = [new Map(), new InFlight('key', new Map())];
    const ids = Array.from({ length: 65_534 }, (_, index) => index + 1);
    const all = await take(inFlight, positions, ids);
    expect(await take(inFlight, positions, [65_535])).toBeLessThan(all / 100);
    const restarted = new InFlight('key', new Map(positions));
    expect([...ids, 65_535].filter((packetId) => !restarted.see(packetOf(packetId, true)).isCopy)).toEqual([]);
  });

  test('those that were stored under one key are known, and then forgotten', async () => {
    const { digest } = new InFlight('key', new Map()).see(packetOf(9000)).flight;
    const positions = new Map([['key', JSON.stringify([[9000, digest]])]]);
    const inFlight = new InFlight('key', new Map(positions));
    await take(inFlight, positions, []);
    expect(new InFlight('key', positions).see(packetOf(9000, true)).isCopy).toBe(true);
    inFlight.expectNoMore();
    await take(inFlight, positions, []);
    expect(new InFlight('key', positions).see(packetOf(9000, true)).isCopy).toBe(false);
  });
});
