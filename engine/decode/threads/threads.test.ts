import { Random } from '../../../tests/simulation/random';
import { S, TestEngine, summing } from '../../testing/test-engine';
import { piecesOf } from '../pieces';
import { assertSame, rowsOf } from '../testing/checks';
import { maybeDamaged, randomObjects } from '../testing/json-texts';

import { DecodePool } from './pool';
import { ScanThread } from './scan-thread';

const reading = { fields: ['a', 'a.b', 'c'] };
const random = new Random(5);
const objects = random.list(40, 40, () => randomObjects(random, [' '])).flat();

async function readFile(text, format, thread?) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: bytes.length / 500 + 1 }, (_, at) => bytes.subarray(at * 500, (at + 1) * 500));
  const read = [];
  for await (const { file, events } of piecesOf(chunks, { name: '', format }, reading, thread?.open.bind(thread))) {
    read.push([rowsOf(events, reading.fields), events.whole().map((each) => each.constructor.name), file.warnings()]);
  }
  return read;
}

describe('a thread', () => {
  const thread = new ScanThread();
  afterAll(() => thread.close());

  test.each([
    ['ndjson', objects.map((object) => maybeDamaged(random, 20, object)).join('\n')],
    ['json', `[${objects.join(',\r\n')}]`],
    ['csv', `Title\na;c\n${'x;12,5\n"y\n""";0.12345678901234567891\nz\n'.repeat(200)}`],
  ])('reads %s as it is read without one', async (format, text) => {
    const expected = await readFile(text, format);
    expect(expected.flatMap(([rows]) => rows).length).toBeGreaterThan(100);
    assertSame(await readFile(text, format, thread), expected, format);
  });

  test('passes a refusal on, and goes on working', async () => {
    await expect(readFile(`[${objects},]`, 'json', thread)).rejects.toMatchObject({ status: 400 });
    expect(await readFile('{"a":1}', 'json', thread)).toEqual(await readFile('{"a":1}', 'json'));
  });

  test('that has ended fails its work', async () => {
    const ended = new ScanThread();
    const read = ended.open({ format: 'ndjson', reading });
    const failing = expect(read(Buffer.from('{}'), true)).rejects.toThrow('has ended');
    await ended.close();
    await failing;
    await expect(read(Buffer.from('{}'), true)).rejects.toThrow('has ended');
  });
});

test('an engine answers large bodies alike with threads and without', async () => {
  const scanning = jest.spyOn(DecodePool.prototype, 'scanning');
  const lines = `${'{"k":"A","v":0.1}\n'.repeat(5000)}{"k":\n{"k":"A","v":"x"}`;
  const bodies = [...Array(12).fill([lines, 'application/x-ndjson']), [lines, 'application/json']];
  const outcomes = [];
  for (const decodeThreads of [0, 2]) {
    const engine = await TestEngine.running([summing()], {}, { settings: { decodeThreads } });
    const post = ([body, type]) => engine.call('POST', `${S}/streams/s/events`, body, { 'content-type': type });
    const answers = [...(await Promise.all(bodies.map(post))), await post(bodies.at(-1))];
    outcomes.push(answers.map(({ status, body }) => [status, body]));
    expect(scanning.mock.calls.length > 0).toBe(decodeThreads > 0);
  }
  expect(outcomes[0][0][1]).toMatchObject({ accepted: 5000, errors: [{ line: 5001 }, { line: 5002 }] });
  expect(outcomes[0].at(-1)[0]).toBe(400);
  expect(outcomes[1]).toEqual(outcomes[0]);
});
