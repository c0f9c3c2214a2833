import { ON_EVENT_TIME, S, TestEngine, at, summing } from '../../testing/test-engine';

const sums = (results) => results.map(({ sum }) => sum);

describe('on arrival time', () => {
  test('a finished session leaves on time, with no later event', async () => {
    const engine = await TestEngine.running([summing({ close: { idle: '2s' } })]);
    await engine.send({ k: 'A', v: 5 });
    await engine.pass('1999ms');
    expect(await engine.results()).toEqual([]);
    await engine.pass('1ms');
    expect(await engine.results()).toEqual([
      {
        k: 'A',
        sum: 5,
        meta: {
          id: expect.any(String),
          key: expect.any(String),
          revision: 1,
          stream: 's',
          function: 'f',
          reason: 'timeout',
          count: 1,
          start: at(0),
          end: at(0),
          firstEventAt: at(0),
          lastEventAt: at(0),
        },
      },
    ]);
  });

  test('the timer fires for each session', async () => {
    const engine = await TestEngine.running([summing({ close: { idle: '1s' } })]);
    for (const v of [1, 2, 4]) {
      await engine.send({ k: 'A', v });
      await engine.pass('2s');
    }
    expect(sums(await engine.results())).toEqual([1, 2, 4]);
  });

  test.each([
    [{ idle: '5s' }, [4]],
    [{ idle: '5s', maxAge: '10s' }, [3, 1]],
  ])('%j on events at 0, 4, 8 and 12 s gives counts %j', async (close, counts) => {
    const engine = await TestEngine.running([summing({ close })]);
    for (let sent = 0; sent < 4; sent += 1) {
      await engine.send({ k: 'A', v: 1 });
      await engine.pass('4s');
    }
    expect((await engine.sessions())[0].timeoutAt).toBe(at(17));
    await engine.pass('1s');
    expect(sums(await engine.results())).toEqual(counts);
  });

  test.each([8, -8])('a clock that jumps %d hours loses nothing and repeats nothing', async (hours) => {
    const engine = await TestEngine.running([summing({ period: '10s' })]);
    await engine.send({ k: 'A', v: 1 });
    engine.clock.timeMs += hours * 3_600_000;
    await engine.send({ k: 'A', v: 2 });
    await engine.pass('9h');
    expect(sums(await engine.results()).sort()).toEqual([1, 2]);
  });

  test('a schedule closes sessions in the zone of the stream', async () => {
    const engine = await TestEngine.running([summing({ close: { at: '0 9 * * *' } })], {
      time: { zone: 'America/New_York' },
    });
    await engine.send({ k: 'A', v: 1 });
    expect((await engine.sessions())[0].timeoutAt).toBe('2024-06-01T13:00:00.000Z');
  });

  test('with no period and no rule, only an operator closes it', async () => {
    const engine = await TestEngine.running([summing()]);
    await engine.send({ k: 'A', v: 1 });
    await engine.pass('400d');
    expect(await engine.sessions()).toMatchObject([{ timeoutAt: null }]);
  });
});

describe('on event time', () => {
  const running = (settings, time = {}) => TestEngine.running([summing(settings)], { time: { field: 't', ...time } });

  test('old logs are split by their own times', async () => {
    const engine = await running({ close: { idle: '30m' } });
    await engine.send(
      ...['10:00', '10:10', '12:00'].map((time, index) => ({ k: 'A', t: `2020-01-01T${time}:00Z`, v: 2 ** index }))
    );
    await engine.pass('1h30s');
    expect(await engine.results()).toMatchObject([
      { sum: 4, meta: { start: '2020-01-01T12:00:00.000Z' } },
      { sum: 3, meta: { start: '2020-01-01T10:00:00.000Z', end: '2020-01-01T10:10:00.000Z' } },
    ]);
  });

  test('a late event gives a second revision, with the values of the whole', async () => {
    const engine = await running({
      period: '10s',
      values: { avg: { op: 'avg', field: 'v' }, users: { op: 'distinct', field: 'u' } },
    });
    await engine.send({ k: 'A', t: at(1), v: 1, u: 'x' }, { k: 'A', t: at(2), v: 1, u: 'y' });
    await engine.pass('1m');
    await engine.send({ k: 'A', t: at(9), v: 16, u: 'x' });
    await engine.pass('2m');
    const revisions = await engine.results('combine=false');
    expect(revisions.map(({ sum, meta }) => [sum, meta.start, meta.late])).toEqual([
      [2, at(0), undefined],
      [18, at(0), true],
    ]);
    expect(await engine.results('combine=true')).toMatchObject([
      {
        sum: 18,
        avg: 6,
        users: 2,
        meta: { key: revisions[0].meta.key, count: 3, revision: 2, firstEventAt: at(1), lastEventAt: at(9) },
      },
    ]);
  });

  test('readings that are uploaded every 5 minutes give one result an hour', async () => {
    const engine = await running({ period: 'hour' });
    await engine.pass('2m');
    for (let upload = 0, sent = 0; upload < 27; upload += 1) {
      const count = upload === 0 ? 12 : 30;
      await engine.send(...Array.from({ length: count }, () => ({ k: 'A', t: at(10 * sent++), v: 1 })));
      await engine.pass('5m');
    }
    expect(sums(await engine.results())).toEqual([360, 360]);
  });

  test('a busy key closes by its age', async () => {
    const engine = await running({ close: { maxAge: '60s' } });
    for (let seconds = 0; seconds < 210; seconds += 10) {
      await engine.send({ k: 'A', t: at(seconds), v: 1 });
      await engine.pass('10s');
    }
    expect(sums(await engine.results())).toEqual([6, 6, 6]);
  });

  test('one fast clock makes no other event late', async () => {
    const engine = await running({ period: '10s' });
    await engine.send({ k: 'A', t: at(0), v: 1 }, { k: 'B', t: at(86_400), v: 1 }, { k: 'A', t: at(1), v: 2 });
    await engine.pass('20s');
    expect(await engine.results()).toMatchObject([{ k: 'A', sum: 3 }]);
  });

  test('an event that bridges two sessions merges them into the older, also across a restart', async () => {
    const values = {
      first: { op: 'first', field: 'v' },
      last: { op: 'last', field: 'v' },
      seen: { op: 'distinct', field: 'v' },
    };
    const engine = await running({ close: { idle: '10s' }, values });
    await engine.send({ k: 'A', t: at(16), v: 2 });
    await engine.pass('1s');
    await engine.send({ k: 'A', t: at(0), v: 1 });
    const [older] = await engine.sessions();
    await engine.send({ k: 'A', t: at(8), v: 4 });
    const merged = {
      id: older.id,
      createdAt: older.createdAt,
      count: 3,
      values: { sum: 7, first: 1, last: 2, seen: 3 },
    };
    expect(await engine.sessions()).toMatchObject([merged]);
    await engine.restart();
    expect(await engine.sessions()).toMatchObject([merged]);
  });

  test('events exactly one gap apart are in different sessions', async () => {
    const engine = await running({ close: { idle: '10s' } });
    await engine.send({ k: 'A', t: at(10), v: 1 }, { k: 'A', t: at(20), v: 2 }, { k: 'A', t: at(0), v: 4 });
    expect(await engine.sessions()).toHaveLength(3);
  });

  test("days begin at the zone's midnight", async () => {
    const engine = await running({ period: 'day' }, { zone: 'Europe/Berlin' });
    await engine.send(
      ...['03-30T23:30', '03-31T21:30', '03-31T22:30'].map((time, index) => ({
        k: 'A',
        t: `2024-${time}:00Z`,
        v: 2 ** index,
      }))
    );
    expect(await engine.sessions()).toMatchObject([
      { values: { sum: 3 }, start: '2024-03-30T23:00:00.000Z', end: '2024-03-31T22:00:00.000Z' },
      { values: { sum: 4 }, start: '2024-03-31T22:00:00.000Z' },
    ]);
  });

  test.each([
    ['on time: the end and the grace', {}, 0, 60 + 30],
    ['behind: as long again as it was delayed', {}, -100, -60 + 100 + 30],
    ['from last month: no longer than maxWait', { period: 'month' }, -30 * 86_400, 3600 + 30],
    ['with its own settings', { grace: '1s', maxWait: '5s' }, -1000, 5 + 1],
  ])('the timeout of a session that is %s', async (_, settings, eventSeconds, timeoutSeconds) => {
    const engine = await running({ period: 'minute', ...settings });
    await engine.send({ k: 'A', t: at(eventSeconds), v: 1 });
    expect(await engine.sessions()).toMatchObject([{ timeoutAt: at(timeoutSeconds) }]);
  });

  test('nothing times out for 30 s after a restart', async () => {
    const engine = await running({ period: '1s' });
    await engine.send({ k: 'A', t: at(0), v: 1 });
    engine.clock.timeMs += 3_600_000;
    await engine.restart();
    await engine.pass('29s');
    await engine.send({ k: 'A', t: at(0), v: 2 });
    await engine.pass('2h');
    expect(sums(await engine.results())).toEqual([3]);
  });

  test('an aggregate of results takes their start as its time, and waits for them', async () => {
    const hourly = { aggregate: { period: 'hour', values: { total: { op: 'sum', field: 'sum' } } } };
    const engine = await TestEngine.running([summing({ period: 'minute' }), hourly], ON_EVENT_TIME);
    for (let minute = 0; minute < 63; minute += 1) {
      await engine.send({ k: 'A', t: at(60 * minute), v: 1 });
      await engine.pass('30s');
      await engine.pass('30s');
    }
    expect(await engine.results()).toMatchObject([{ total: 60, meta: { start: at(0), count: 60 } }]);
  });
});

describe('closing by what arrives', () => {
  test.each([
    [{ count: 2 }, 'count', [3, 12]],
    [{ when: 'sum >= 7' }, 'condition', [7, 8]],
    [{ when: 'event.v == 2' }, 'condition', [3]],
    [{ batchEnd: true }, 'batchEnd', [15]],
  ])('%j', async (close, reason, expected) => {
    const engine = await TestEngine.running([summing({ close })]);
    await engine.send(...[1, 2, 4, 8].map((v) => ({ k: 'A', v })));
    expect((await engine.results()).map(({ sum, meta }) => [sum, meta.reason])).toEqual(
      expected.map((sum) => [sum, reason])
    );
  });

  test('an event that the condition cannot read is rejected, and changes no session', async () => {
    const engine = await TestEngine.running([summing({ close: { when: 'event.level * 2 > 10' } })]);
    expect(await engine.send({ k: 'A', v: 1, level: 1 }, { k: 'A', v: 2, level: 'high' })).toMatchObject({
      rejected: 1,
    });
    expect(await engine.sessions()).toMatchObject([{ count: 1, values: { sum: 1 } }]);
  });
});

describe('values', () => {
  test('missing fields are not counted', async () => {
    const of = (op) => ({ op, field: 'a' });
    const values = { events: { op: 'count' }, count: of('count'), avg: of('avg'), min: of('min') };
    const engine = await TestEngine.running([{ aggregate: { values } }]);
    await engine.send({ a: 4 }, { b: 1 }, { a: null }, { a: 0 });
    expect((await engine.sessions())[0].values).toEqual({ events: 4, count: 2, avg: 2, min: 0 });
  });

  test('a bad value rejects its event alone, and opens no session', async () => {
    const engine = await TestEngine.running([summing()]);
    expect(await engine.send({ k: 'A', v: 0.1 }, { k: 'B', v: 'lots' }, { k: 'A', v: '0.2' })).toEqual({
      accepted: 2,
      rejected: 1,
      errors: [{ index: 1, line: 1, function: 'f', reason: expect.stringMatching(/"v".*"lots"/) }],
    });
    expect(await engine.sessions()).toMatchObject([{ group: { k: 'A' }, values: { sum: 0.3 } }]);
  });

  test('sums and ids keep every digit through the store', async () => {
    const engine = await TestEngine.running([summing()]);
    await engine.ok('POST', `${S}/streams/s/events`, '[{"k":9007199254740993,"v":12345678901234567890.1}]');
    await engine.restart();
    await engine.ok('POST', `${S}/streams/s/events`, 'k,v\n9007199254740993,0.01', { 'content-type': 'text/csv' });
    await engine.act('flush');
    expect((await engine.call('GET', `${S}/streams/s/results`)).text).toContain(
      '{"k":"9007199254740993","sum":12345678901234567890.11,'
    );
  });
});
