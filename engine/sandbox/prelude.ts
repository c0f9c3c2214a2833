import { DAY_MS } from '../model/duration';

import { MAX_DATA_LENGTH, MAX_RECORDS, MAX_RECORDS_LENGTH, MAX_TIME_LENGTH } from './limits';

const LONGEST_TIMEOUT_MS = 36_600 * DAY_MS;

/**
 * Runs inside QuickJS, before the script. It takes the host's `calculate`, and gives the function that calls a hook.
 * Only JSON text crosses in either direction. The checks here are for messages that name a line: a script can get
 * round them, so the host checks what comes out again.
 */
export const PRELUDE = `(function (calculate, calculations) {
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
    if (typeof value === 'bigint') return String(value);
    if (typeof value === 'number' ? !isFinite(value) : value instanceof Map || value instanceof Set) {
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

  function callHook(hook, args, { key, data, meta }) {
    const records = [];
    const times = [];
    let recordsLength = 0;
    let end = 'open';
    let timeoutAtMs;

    function close(how) {
      if (end !== 'open') throw new Error('the session is already closed by ' + end + '()');
      end = how;
    }
    function emit(record, options, how) {
      const time = timeOf(options);
      const json = jsonOf(record === undefined ? session.data : record, 'a record', ${MAX_RECORDS_LENGTH});
      if (records.length >= ${MAX_RECORDS} || (recordsLength += json.length) > ${MAX_RECORDS_LENGTH}) {
        throw new RangeError('one call emits at most ${MAX_RECORDS} records and ${MAX_RECORDS_LENGTH} characters of JSON');
      }
      close(how);
      records.push(json);
      times.push(time);
    }
    const session = Object.seal({
      get key() { return key; },
      get meta() { return meta; },
      data,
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
    });

    if (hook(...args, session) instanceof Promise) throw new TypeError('a hook cannot be async');
    const kept = end === 'open' ? jsonOf(session.data, 'session.data', ${MAX_DATA_LENGTH}) : '{}';
    const rest = stringify({ end, timeoutAtMs, times: times.some((time) => time !== null) ? times : undefined }).slice(1);
    return '{"data":' + kept + ',"records":[' + records.join() + '],' + rest;
  }

  return (evaluate, request) => {
    const { hook, args, session, now } = parse(request);
    nowMs = now;
    const [onEvent, onTimeout = (session) => session.flush()] = evaluate();
    if (typeof onEvent !== 'function') throw new TypeError('the script must define function onEvent(event, session)');
    if (typeof onTimeout !== 'function') throw new TypeError('onTimeout must be a function');
    return hook ? callHook(hook === 'onEvent' ? onEvent : onTimeout, args, session) : '';
  };
})`;

/** Makes a function of the script. It is run for each call, so no variable carries anything from one to the next. */
export function wrapScript(code: string): string {
  const hook = (name: string): string => `typeof ${name} === 'undefined' ? undefined : ${name}`;
  return `(function () { 'use strict'; ${code}\n;return [${hook('onEvent')}, ${hook('onTimeout')}]; })`;
}
