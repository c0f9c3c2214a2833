import { numberOf, quotientOf } from './numbers';
import { plainValue } from './operations';
import { accepted, byTime, groupsOf } from './rows';

/** The stream that gives each `k` its `limit`. */
export const LIMITS = 'limits';

/** The one topology that the model knows. Its leaves are named by `key`, which has `k` in it. */
export function topologyOver(stream: string, key: string[]) {
  return {
    stream,
    levels: [{ name: 'leaf', key }, { name: 'site', key: ['k'], stream: LIMITS }, { name: 'root' }],
    kpis: [
      { name: 'all', op: 'sum', field: 'v' },
      { name: 'low', op: 'count', parentLevel: 'site', where: 'v < parent.limit' },
      {
        name: 'high',
        op: 'max',
        field: 'v',
        parentLevel: 'site',
        where: 'v >= (parent.limit ?? 3)',
        defaultValue: -1,
        defaultIf: 'low > 0',
      },
      { name: 'share', formula: '100 * all / total.all' },
    ],
  };
}

const newestOf = (rows, key: string[]) => groupsOf(byTime(rows), key).map((group) => group.at(-1).data);

export function nodesOf({ name, stream, levels: [{ key }] }, rowsOf) {
  const limits = new Map(newestOf(rowsOf[LIMITS], ['k']).map(({ k, limit }) => [k, limit]));
  const usable = accepted(rowsOf[stream], (row) => ({ ...row, data: { ...row.data, v: numberOf(row.data.v) } }));
  const leaves = newestOf(usable, key);
  const valuesOf = (some, passes = (_v, _limit) => true) =>
    some.filter(({ k, v }) => v !== null && passes(v, limits.get(k))).map(({ v }) => v);
  const total = plainValue('sum', valuesOf(leaves));
  const nodeOf = (level: string, names, below) => {
    const all = plainValue('sum', valuesOf(below));
    const low = valuesOf(below, (v, limit) => limit !== undefined && v.lt(limit)).length;
    const high =
      plainValue(
        'max',
        valuesOf(below, (v, limit = 3) => v.gte(limit))
      ) ?? (low > 0 ? -1 : null);
    const share = all === null || total.eq(0) ? null : quotientOf(all.times(100), total);
    return { topology: name, level, key: names.join('.'), kpis: { all, low, high, share } };
  };
  const sites = new Set([...limits.keys(), ...leaves.map(({ k }) => k)]);
  return [
    ...leaves.map((leaf) =>
      nodeOf(
        'leaf',
        key.map((field) => leaf[field]),
        [leaf]
      )
    ),
    ...[...sites].map((site) =>
      nodeOf(
        'site',
        [site],
        leaves.filter(({ k }) => k === site)
      )
    ),
    nodeOf('root', [], leaves),
  ];
}
