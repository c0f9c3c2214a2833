import { DAY_MS } from '../model/duration';

import { MAX_DATA_LENGTH, MAX_RECORDS, MAX_RECORDS_LENGTH, MAX_TIME_LENGTH } from './limits';

const LONGEST_TIMEOUT_MS = 36_600 * DAY_MS;

/**
 * Runs inside QuickJS, before the script. It takes the host's `calculate` and `readMeta`, and gives the function that calls a hook.
 * Only JSON text crosses in either direction. The checks here are for messages that name a line: a script can get
 * round them, so the host checks what comes out again.
 */
export const PRELUDE = `(function (calculate, calculations, readMeta) {
  'use strict';
  const { parse, stringify } = JSON;
  let nowMs = 0;

  Date.now = () => nowMs;
  globalThis.Date = new Proxy(Date, {
    construct: (Real, parts, target) => Reflect.construct(Real, parts.length > 0 ? parts : [nowMs], target),
    apply: (Real) => String(new Real(nowMs)),
  });
  globalThis.decimal = Object.freeze(Object.fromEntries(parse(calculations).map((name) => [
    name,
    (a, b) => {
      const { result, error } = parse(calculate(name, String(a), String(b ?? (name === 'round' ? 0 : b))));
      if (error) throw new TypeError(error);
      return result;
    },
  ])));
  Object.freeze(globalThis);

  function keepable(name, value) {
    if (typeof value === 'number' ? value - value === 0 : typeof value === 'string') return value;
    if (typeof value === 'bigint') return String(value);
    if (typeof value === 'number' || value instanceof Map || value instanceof Set) {
      const what = typeof value === 'number' ? value : 'a ' + value.constructor.name;
      throw new TypeError('"' + name + '" is ' + what + ', which JSON cannot hold');
    }
    return value;
  }

  function jsonOf(value, what, longest) {
    const json = stringify(value, keepable);
    if (json?.[0] !== '{') throw new TypeError(what + ' must be an object');
    if (json.length > longest) throw new RangeError(what + ' is over ' + longest + ' characters of JSON');
    return json;
  }

  function timeOf(options) {
    if (options === undefined) return null;
    if (Object.getPrototypeOf(options ?? 0) !== Object.prototype || Object.keys(options).some((key) => key !== 'time')) {
      throw new TypeError('after the record comes { time }, or nothing');
    }
    if (!('time' in options)) return null;
    const { time } = options;
    if (time instanceof Date && !isNaN(time)) return time.toISOString();
    if (Number.isFinite(time)) return time;
    if ((typeof time === 'string' || typeof time === 'bigint') && String(time).length <= ${MAX_TIME_LENGTH}) return String(time);
    throw new TypeError("a record's time must be a Date, a number or a short text; got " + time);
  }

  // The state of the call under way. Making the session and its methods anew would cost more than a small hook does.
  let key, meta, records, times, recordsLength, end, timeoutAtMs;

  function close(how) {
    if (end !== 'open') throw new Error('the session is already closed by ' + end + '()');
    end = how;
  }

  function emit(record, options, how) {
    const time = timeOf(options);
    const json = jsonOf(record === undefined ? session.data : record, 'a record', ${MAX_RECORDS_LENGTH});
    if (records?.length >= ${MAX_RECORDS} || (recordsLength += json.length) > ${MAX_RECORDS_LENGTH}) {
      throw new RangeError('one call emits at most ${MAX_RECORDS} records and ${MAX_RECORDS_LENGTH} characters of JSON');
    }
    close(how);
    (records ??= []).push(json);
    (times ??= []).push(time);
  }

  const methods = {
    // As the callback of forEach, it is given an index and the list.
    push: (record, options, list) => emit(record, Array.isArray(list) ? undefined : options, 'open'),
    flush: (record, options) => emit(record, options, 'flush'),
    discard: () => close('discard'),
    setTimeout(when) {
      const isDate = when instanceof Date || (typeof when === 'string' && /^\\d{4}-\\d\\d-\\d\\d/.test(when));
      const at = typeof when === 'number' ? nowMs + when : isDate ? new Date(when).getTime() : NaN;
      if (!(Math.abs(at - nowMs) <= ${LONGEST_TIMEOUT_MS})) {
        throw new TypeError('setTimeout takes milliseconds from now, or a date, within 100 years; got ' + when);
      }
      timeoutAtMs = Math.ceil(at);
    },
    clearTimeout() { timeoutAtMs = null; },
  };
  const session = {
    get key() { return key; },
    get meta() { return (meta ??= parse(readMeta())); },
    data: undefined,
  };
  for (const [name, method] of Object.entries(methods)) {
    Object.defineProperty(session, name, { value: Object.freeze(method), enumerable: true });
  }
  Object.seal(session);

  const flush = (session) => session.flush();

  function reply() {
    const data = end === 'open' ? jsonOf(session.data, 'session.data', ${MAX_DATA_LENGTH}) : '{}';
    if (records === undefined && end === 'open' && timeoutAtMs === undefined) return data;
    const given = times?.some((time) => time !== null) ? stringify(times) : 'null';
    const timeout = timeoutAtMs === undefined ? '' : ',' + timeoutAtMs;
    return '[' + data + ',[' + (records?.join() ?? '') + '],' + given + ',"' + end + '"' + timeout + ']';
  }

  return (evaluate, json) => {
    const request = parse(json);
    nowMs = request[0];
    const hooks = evaluate();
    const onEvent = hooks[0], onTimeout = hooks[1] === undefined ? flush : hooks[1];
    if (typeof onEvent !== 'function') throw new TypeError('the script must define function onEvent(event, session)');
    if (typeof onTimeout !== 'function') throw new TypeError('onTimeout must be a function');
    if (request.length === 1) return '';

    key = request[1];
    session.data = request[2];
    meta = records = times = timeoutAtMs = undefined;
    recordsLength = 0;
    end = 'open';
    try {
      const returned = request.length === 4 ? onEvent(request[3], session) : onTimeout(session);
      if (returned instanceof Promise) throw new TypeError('a hook cannot be async');
      return reply();
    } finally {
      session.data = records = undefined;
    }
  };
})`;

/** Makes a function of the script. It is run for each call, so no variable carries anything from one to the next. */
export function wrapScript(code: string): string {
  const hook = (name: string): string => `typeof ${name} === 'undefined' ? undefined : ${name}`;
  return `(function () { 'use strict'; ${code}\n;return [${hook('onEvent')}, ${hook('onTimeout')}]; })`;
}
