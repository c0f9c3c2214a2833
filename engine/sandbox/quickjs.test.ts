import { DefinitionFault, Rejection } from '../values/errors';
import { parseJson, stringifyJson } from '../values/json';

import { loadSandbox } from './quickjs';

const NOW_MS = Date.parse('2025-01-01T00:00:00Z');

let sandbox;
beforeAll(async () => {
  sandbox = await loadSandbox();
});

const sessionOf = (data = '{}', key = 'A') => ({ key: JSON.stringify(key), data, meta: () => ({ count: 1 }) });
const callOf = (event, session) => ({ ...session, event: stringifyJson(event) });

function onEvent(script, event, session, nowMs = NOW_MS) {
  const [answer] = script.onEvents(1, () => callOf(event, session), nowMs);
  if (answer instanceof Rejection) {
    throw answer;
  }
  return answer;
}

const scriptOf = (body) => sandbox.compile(`function onEvent(event, session) {\n${body}\n}`);
const run = (body, event = {}, data = '{}') => onEvent(scriptOf(body), event, sessionOf(data), NOW_MS);
const valueOf = (expression, event = {}) => run(`session.push({ value: ${expression} })`, event).records[0].value;

describe('a hook', () => {
  it('changes the data and leaves the rest alone', () => {
    expect(run('session.data.sum += event.x', { x: 2 }, '{"sum":5}')).toEqual({
      data: '{"sum":7}',
      records: [],
      end: 'open',
      timeoutAtMs: undefined,
    });
    expect(valueOf('[session.key, session.meta.count]')).toEqual(['A', 1]);
  });

  it('emits records as they are at that moment, and the data by default', () => {
    const outcome = run(
      'session.data.n = 1; session.push(); session.push({ a: 1 }); session.data.n++; session.flush()'
    );
    expect(outcome).toMatchObject({ records: [{ n: 1 }, { a: 1 }, { n: 2 }], end: 'flush' });
    expect(run('session.discard()')).toMatchObject({ records: [], end: 'discard' });
  });

  it.each([
    ['session.setTimeout(1500)', NOW_MS + 1500],
    ['session.setTimeout(new Date(Date.now() + 5))', NOW_MS + 5],
    ['session.setTimeout("2025-01-01T00:00:01Z")', NOW_MS + 1000],
    ['session.setTimeout(1); session.clearTimeout()', null],
  ])('%s', (body, timeoutAtMs) => expect(run(body).timeoutAtMs).toBe(timeoutAtMs));

  it('flushes on a timeout, unless the script says otherwise', () => {
    expect(scriptOf('').onTimeout(sessionOf('{"a":1}'), NOW_MS)).toMatchObject({ records: [{ a: 1 }], end: 'flush' });
    const script = sandbox.compile('const onEvent = () => {}, onTimeout = (session) => session.discard() // done');
    expect(script.onTimeout(sessionOf(), NOW_MS).end).toBe('discard');
  });

  it("sees the engine's clock", () => {
    expect(valueOf('[Date.now(), new Date(), new Date(0) instanceof Date]')).toEqual([
      NOW_MS,
      '2025-01-01T00:00:00.000Z',
      true,
    ]);
  });

  it('keeps every digit, character and key', () => {
    const event = parseJson('{"a":9007199254740993,"b":9007199254740994,"__proto__":{"c":"\\u0000😀\\ud800"}}');
    expect(JSON.stringify(run('session.push(event)', event).records)).toBe(
      '[{"a":"9007199254740993","b":"9007199254740994","__proto__":{"c":"\\u0000😀\\ud800"}}]'
    );
    expect(valueOf('BigInt(event.a) + 2n', event)).toBe('9007199254740995');
  });

  it('gets a number as text if a double would alter it, however the event writes it', () => {
    const event = '{ "a": 1.10, "b":  1E17, "c": [0.12345678901234567891], "d": 2.5e-3, "e": 1e-399 }';
    const [{ records }] = scriptOf('session.push(event)').onEvents(1, () => ({ ...sessionOf(), event }), NOW_MS);
    expect(records).toEqual([
      { a: 1.1, b: '100000000000000000', c: ['0.12345678901234567891'], d: 0.0025, e: expect.any(String) },
    ]);
  });

  it('has exact arithmetic', () => {
    const sums = '[decimal.add(0.1, "0.2"), decimal.round(1.005, 2), decimal.round(2.5), decimal.add(2 ** 53, 1)]';
    expect(valueOf(sums)).toEqual([0.3, 1.01, 3, '9007199254740993']);
  });

  it('carries no variable from one call to the next', () => {
    const script = sandbox.compile('let calls = 0; function onEvent(_, session) { session.data.calls = ++calls; }');
    onEvent(script, {}, sessionOf(), NOW_MS);
    expect(onEvent(script, {}, sessionOf()).data).toBe('{"calls":1}');
  });
});

describe('calls that share an entry', () => {
  function answersOf(script, events, keyOf = () => 'A') {
    const answers = [];
    while (answers.length < events.length) {
      const indexOf = (earlier) => answers.length + earlier.length;
      const callAt = (earlier) => callOf(events[indexOf(earlier)], sessionOf('{}', keyOf(indexOf(earlier))));
      answers.push(...script.onEvents(events.length - answers.length, callAt, NOW_MS));
    }
    return answers.map((answer) => (answer instanceof Rejection ? answer.message : answer));
  }

  it('leave each other nothing, and fail alone', () => {
    const script = scriptOf('eval(event.code)');
    const codes = [
      'session.meta.count = 9; session.data.a = 1; session.setTimeout(5); session.push(); session.flush(); null.x',
      'session.data.count = session.meta.count',
      'session.push = () => {}',
      'session.push.note = 1',
      'new ArrayBuffer(1e9)',
      'session.push({ key: session.key })',
    ];
    expect(
      answersOf(
        script,
        codes.map((code) => ({ code })),
        String
      )
    ).toEqual([
      expect.stringContaining("cannot read property 'x' of null"),
      { data: '{"count":1}', records: [], end: 'open' },
      expect.stringContaining('read-only'),
      expect.stringContaining('not extensible'),
      expect.stringContaining('memory limit'),
      { data: '{}', records: [{ key: '5' }], end: 'open' },
    ]);
  });

  it('each find their share of memory', () => {
    const script = scriptOf('(Math.hoard ??= []).push(new ArrayBuffer(event.bytes))');
    const events = [1, 25e6, 1, 25e6, 1, 25e6, 1, 25e6].map((bytes) => ({ bytes }));
    expect(answersOf(script, events).map((answer) => answer.end)).toEqual(events.map(() => 'open'));
  });

  it('keep to the pause of a group', () => {
    const events = [1e9, 1e9, 1e9, 1, 1, 1].map((bytes) => ({ bytes }));
    const answers = answersOf(scriptOf('new ArrayBuffer(event.bytes)'), events, (index) =>
      index === 3 || index === 5 ? 'B' : 'A'
    );
    expect(answers.slice(3).map((answer) => answer.end ?? answer)).toEqual([
      'open',
      expect.stringContaining('paused for this session'),
      'open',
    ]);
  });
});

describe('a failure', () => {
  it.each([
    ['throw new Error("no price")', 'onEvent threw Error: no price (line 2)'],
    ['throw "no price"', 'onEvent threw "no price"'],
    ['\nevent.a.b', "TypeError: cannot read property 'b' of undefined (line 3)"],
    ['process.exit()', "'process' is not defined (line 2)"],
    ['require("fs")', "'require' is not defined (line 2)"],
    ['fetch("")', "'fetch' is not defined (line 2)"],
    ['session.push.constructor("return process")()', "'process' is not defined"],
    ['total = 1', "'total' is not defined (line 2)"],
    ['globalThis.total = 1', 'not extensible'],
    ['session.total = 1', 'not extensible'],
    ['session.data.total += 1', '"total" is NaN, which JSON cannot hold'],
    ['session.data.seen = new Set()', '"seen" is a Set'],
    ['session.data.self = session.data', 'circular'],
    ['session.data = 5', 'session.data must be an object'],
    ['session.push([1])', 'a record must be an object (line 2)'],
    ['session.flush(); session.push()', 'already closed by flush() (line 2)'],
    ['session.setTimeout("5m")', 'setTimeout takes milliseconds'],
    ['decimal.divide(1, 0)', 'decimal.divide: division by zero (line 2)'],
    ['decimal.add(1, event.absent)', 'the second operand is "undefined", which is not a number'],
    ['return Promise.resolve()', 'cannot be async'],
    ['session.data.a = "x".repeat(300000)', 'session.data is over 262144 characters'],
    ['for (const _ of [1, 2]) session.push({ a: "x".repeat(600000) })', 'one call emits at most'],
    ['for (let i = 0; i < 100; i++) session.data = { inner: session.data }', 'nest at most 100 levels'],
    ['Array.prototype.join = () => "1"; session.push()', 'its outcome is unreadable'],
    ['while (true) {}', 'onEvent was stopped: it ran past its time limit of 250 ms (line'],
    ['while (true) { try { while (true) {} } catch {} }', 'time limit'],
    ['/(a+)+$/.test("a".repeat(60) + "!")', 'time limit'],
    ['Array.prototype.includes.call({ length: 2 ** 50 }, 1)', 'time limit'],
    ['throw { get message() { while (true) {} } }', 'time limit'],
    ['const all = []; while (true) all.push(new ArrayBuffer(1e6))', 'memory limit of 32 MiB (line 2)'],
    ['let all; while (true) all = [all]', /memory limit|time limit/],
    ['onEvent(event, session)', 'stack overflow (line 2)'],
    ['eval("(".repeat(1e5))', 'stack overflow'],
  ])('%s rejects the event, and other scripts go on', (body, message) => {
    const bystander = scriptOf('session.data.ok = true');
    const fail = jest.fn(() => run(body));
    expect(fail).toThrow(message);
    expect(fail.mock.results[0].value).toBeInstanceOf(Rejection);
    expect(onEvent(bystander, {}, sessionOf()).data).toBe('{"ok":true}');
    bystander.dispose();
  });

  it.each([
    ['function onEvent() {\n  let x = ;\n}', /SyntaxError: .* \(line 2\)/],
    ['function onevent() {}', 'must define function onEvent'],
    ['function onEvent() {}\nnull.x', '(line 2)'],
    ['while (true) {}', 'time limit'],
  ])('to load %j is a fault of the definition', (code, message) => {
    const compile = jest.fn(() => sandbox.compile(code));
    expect(compile).toThrow(message);
    expect(compile.mock.results[0].value).toBeInstanceOf(DefinitionFault);
  });

  it('leaves nothing behind, however often a call is cut short', () => {
    for (let round = 0; round < 200; round++) {
      expect(() => run('eval("(".repeat(1e5))')).toThrow('stack overflow');
    }
    expect(valueOf('(function depth(n) { return n && 1 + depth(n - 1); })(300)')).toBe(300);
  });

  it('to let go of memory costs no other script its share', () => {
    const hoarder = scriptOf('(Math.hoard ??= []).push(new ArrayBuffer(20e6))');
    for (let round = 0; round < 5; round++) {
      onEvent(hoarder, {}, sessionOf(), NOW_MS);
      expect(valueOf('new ArrayBuffer(30e6).byteLength')).toBe(30e6);
    }
  });
});

describe('a script that keeps passing its limits', () => {
  function caller() {
    const script = scriptOf('if (event.poison) new ArrayBuffer(1e9)');
    const send = (key, poison, afterMs = 0) => {
      try {
        return onEvent(script, { poison }, sessionOf('{}', key), NOW_MS + afterMs).end;
      } catch (error) {
        return error.message;
      }
    };
    return { script, send };
  }

  it('is paused for the one session that is the cause', () => {
    const { send } = caller();
    expect([send('A', true), send('A', false)]).toEqual([expect.stringContaining('was stopped'), 'open']);
    const answers = Array.from({ length: 50 }, () => send('A', true));
    expect(answers.filter((answer) => answer.includes('was stopped'))).toHaveLength(2);
    expect(answers.at(-1)).toMatch(/^onEvent is paused for this session for 30 s .*memory limit/);
    expect([send('B', false), send('A', false, 30_000)]).toEqual(['open', 'open']);
  });

  it('is paused for all when many are, and tried again later', () => {
    const { script, send } = caller();
    const answers = Array.from({ length: 50 }, (_, key) => send(key, true));
    expect(answers.filter((answer) => answer.includes('was stopped'))).toHaveLength(5);
    expect(send('B', false)).toMatch(/^onEvent is paused for 5 s/);
    expect(script.onTimeout(sessionOf(), NOW_MS).end).toBe('flush');
    expect(send('B', false, -1e9)).toMatch(/paused for 5 s/);
    expect(send('B', false, 5000)).toBe('open');
  });

  it('is not paused by rare bad events in one batch', () => {
    const { send } = caller();
    const answers = Array.from({ length: 2000 }, (_, index) => send('A', index % 200 === 0));
    expect(answers.filter((answer) => answer === 'open')).toHaveLength(1990);
  });
});
