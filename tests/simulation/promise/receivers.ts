import Big from 'big.js';

import { OUTPUTS } from '../../../engine/connectors/kinds';
import { abortable } from '../../../engine/connectors/waits';

import { parseJson } from '../../../engine/values/json';
import { isNumeric } from '../../../engine/values/numbers';

import { underFirstNames } from './expected';
import { ensure, ensureSameRows, textOf } from './finding';

export const SENDS = ['whole', 'difference'];

/** `first`, `last` and `mode` show a number as text if a double cannot hold it. */
const LONG_NUMBER = /^-?[\d.]{16,}(e[+-]?\d+)?$/;

const keyed = (results) => {
  const chains = new Map();
  results.forEach((result) => chains.set(result.meta.key, [...(chains.get(result.meta.key) ?? []), result]));
  return [...chains.values()];
};

/** What a reader holds that keeps the last revision of each key. */
export function lastRevisionsOf(results) {
  return keyed(results)
    .map((chain) => chain.at(-1))
    .filter(({ meta }) => !meta.withdrawn);
}

/** `groupFields` are all that the results' aggregate has ever been grouped by. */
export function checkChains(results, groupFields: string[], stream: string) {
  const ids = results.map(({ meta }) => meta.id);
  ensure(new Set(ids).size === ids.length, 'An id is used twice', stream, ...ids);
  for (const chain of keyed(results)) {
    chain.forEach(({ meta }, index) => {
      const must = (holds, rule: string) => ensure(holds, rule, stream, ...chain.slice(0, index + 1));
      must(meta.revision === index + 1, 'Revisions do not count from 1 without gaps');
      must((meta.previous !== undefined) === index > 0, 'A revision has `previous` unless it is the first');
      const { meta: earlier, ...sent } = chain[index - 1] ?? {};
      must(!meta.withdrawn || (earlier && !earlier.withdrawn), 'A result that does not stand is withdrawn');
      must(meta.previousCount === earlier?.count, '`previousCount` is not the count that was sent last');
      const fields = Object.keys({ ...sent, ...meta.previous });
      const isOwed = (field) => field in meta.previous || !(groupFields.includes(field) || earlier.withdrawn);
      const isSame = (field) => textOf([meta.previous[field] ?? null]) === textOf([sent[field] ?? null]);
      must(fields.filter(isOwed).every(isSame), '`previous` is not what was sent last');
    });
  }
}

/** For each key, the sum of each number that is not its group's. A sum of 0 is as good as none. */
function totalsOf(results, groupFields: string[]) {
  return keyed(results).flatMap((chain) => {
    const totals = new Map();
    for (const [field, value] of chain.flatMap(Object.entries)) {
      if ((isNumeric(value) || LONG_NUMBER.test(value)) && !groupFields.includes(field)) {
        totals.set(field, new Big(String(value)).plus(totals.get(field) ?? 0));
      }
    }
    const { key } = chain[0].meta;
    return [...totals].flatMap(([field, total]) => (total.eq(0) ? [] : { key, field, total: total.toFixed() }));
  });
}

export function checkDifferences(differences, wholes, groupFields: string[], stream: string) {
  // A text is sent as it is, so it cannot take back the number that it replaces.
  const isText = ([, value]) => typeof value === 'string' && !LONG_NUMBER.test(value);
  const labels = [...groupFields, ...Object.keys(Object.fromEntries(wholes.flatMap(Object.entries).filter(isText)))];
  const [added, kept] = [differences, lastRevisionsOf(wholes)].map((results) => totalsOf(results, labels));
  ensureSameRows(added, kept, 'The differences do not add up to the last revisions', stream);
}

/**
 * Stands in for the network behind every webhook, so that a seed decides when results are delivered. All the rest of
 * an output is the engine's own. A receiver drops copies by their id.
 */
export class Receivers {
  private readonly taken = new Map();
  private readonly webhook = OUTPUTS.webhook;
  private opening = Promise.resolve();
  private onOpen: () => void;
  private clash;

  constructor() {
    this.close();
    OUTPUTS.webhook = async ({ url }, link) => ({
      batchSize: 1000,
      send: async (results) => {
        await abortable(this.opening, link.signal);
        results.forEach(({ json }) => this.take(new URL(link.url(url)).pathname, json));
        return new Map();
      },
      close: async () => undefined,
    });
  }

  /** Gives a stream one output of each kind. */
  static outputsOf(stream: string) {
    const webhookOf = (send) => ({ url: `http://127.0.0.1/${stream}/${send}` });
    return SENDS.map((send) => ({ name: send, send, start: 'earliest', webhook: webhookOf(send) }));
  }

  open() {
    this.onOpen();
  }

  close() {
    this.opening = new Promise((resolve) => (this.onOpen = resolve));
  }

  dispose() {
    OUTPUTS.webhook = this.webhook;
  }

  private take(path: string, json: string) {
    const byId = this.taken.get(path) ?? new Map();
    const result = underFirstNames(parseJson(json));
    const earlier = byId.get(result.meta.id) ?? result;
    this.clash ??= textOf(earlier) === textOf(result) ? undefined : [path, earlier, result];
    this.taken.set(path, byId.set(result.meta.id, result));
  }

  resultsOf(stream: string, send: string) {
    ensure(!this.clash, 'One id was delivered with two contents', ...(this.clash ?? []));
    return [...(this.taken.get(`/${stream}/${send}`)?.values() ?? [])];
  }
}
