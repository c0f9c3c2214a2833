import fc from 'fast-check';

import { Rejection } from '../../values/errors';
import { KPIS, levelsOf, Naive, STALE_AFTER_MS, type Kind } from '../testing/naive';
import { remotesNamed, Rig, type Revised } from '../testing/rig';

const key = fc.constantFrom('a', 'b', 'c', 'd');
const parents = fc.oneof({ arbitrary: key, weight: 3 }, fc.uniqueArray(key, { minLength: 1, maxLength: 3 }));
const path = fc.record({ k1: parents, k2: parents, k3: parents });
const leaf = fc.record({
  do: fc.constant('leaf' as const),
  id: fc.integer({ min: 0, max: 80 }),
  v: fc.constantFrom(null, -1, 0, 0.25, 1, 2, 3, 7.5, 100),
  w: fc.constantFrom(1, 2, 5),
  // Crowds one node, so that it needs several buckets.
  path: fc.oneof(path, fc.constant({ k1: 'a', k2: 'a', k3: 'a' })),
});
const CHANGES = [
  'value',
  'value',
  'withdrawn',
  'withdrawn',
  'rejected',
  'leaf',
  'parents',
  'earlier',
  'later',
] as const;
const step = fc.oneof(
  { arbitrary: leaf, weight: 8 },
  { arbitrary: leaf.map((drawn) => ({ ...drawn, do: 'update' as const })), weight: 8 },
  {
    arbitrary: fc
      .tuple(leaf, fc.constantFrom(...CHANGES))
      .map(([drawn, change]) => ({ ...drawn, do: 'revise' as const, change })),
    weight: 10,
  },
  {
    arbitrary: fc.record({
      do: fc.constant('row' as const),
      level: fc.nat(2),
      key,
      up: fc.option(parents, { freq: 2 }),
      path,
    }),
    weight: 4,
  },
  fc.record({
    do: fc.constantFrom('remove' as const, 'slice' as const, 'wait' as const, 'resend' as const, 'fill' as const),
    id: fc.integer({ min: 0, max: 80 }),
  }),
  fc.record({
    do: fc.constantFrom('check' as const, 'check' as const, 'check' as const, 'restart' as const, 'edit' as const),
  })
);
const scenario = fc.record({
  kinds: fc.array(fc.constantFrom<Kind>('path', 'path', 'stream', 'recursive'), { minLength: 1, maxLength: 3 }),
  // One operation that cannot take a value back sends every change the long way, so each kind also runs without.
  without: fc.subarray([
    ['distinct', 'mode', 'percentile'],
    ['min', 'max', 'range'],
    ['first', 'last'],
    ['best', 'busy'],
  ]),
  steps: fc.array(step, { maxLength: 200, size: 'max' }),
});

type Scenario = typeof scenario extends fc.Arbitrary<infer Value> ? Value : never;

interface Cast {
  /** Who holds a leaf, and who is told the rows of the levels. */
  holderOf(id: number): Rig;
  told: Rig[];
  all: Rig[];
  /** Brings about the rig whose nodes are compared. */
  outcome(): Promise<Rig>;
}

function kpisOf({ without }: Scenario) {
  return KPIS.filter(({ name }) => !without.flat().includes(name));
}

function engineOf(levels: ReturnType<typeof levelsOf>, kpis: typeof KPIS) {
  return new Rig({ stream: 'leaves', levels, kpis, staleAfter: `${STALE_AFTER_MS}ms` });
}

async function play({ kinds, steps, without }: Scenario, { holderOf, told, all, outcome }: Cast) {
  const naive = new Naive(kinds);
  let nowMs = all[0]!.nowMs;
  let earliestMs = nowMs;
  /** The last data that each result had, and the revisions that have been rejected. */
  const known = new Map<string, { k0: number }>();
  const rejected: Revised[] = [];
  const release = (result: Revised) => {
    known.set(result.key, (result.data as { k0: number }) ?? known.get(result.key));
    naive.results.set(result.key, result);
    try {
      holderOf(known.get(result.key)!.k0).release(result);
    } catch (error) {
      expect([error, result.data?.v]).toEqual([expect.any(Rejection), 'text!']);
      rejected.push(result);
    }
  };

  for (const step of [...steps, { do: 'check' } as const]) {
    all.forEach((rig) => (rig.nowMs = nowMs));
    if (step.do === 'leaf' || step.do === 'update') {
      const leaves = [...naive.leaves.values()];
      const held = step.do === 'update' ? leaves[step.id % leaves.length] : undefined;
      const data = { k0: step.id, ...step.path, ...held?.data, v: step.v, w: step.w };
      release({ key: String(++nowMs), revision: 1, data, timeMs: nowMs, atMs: nowMs });
    } else if (step.do === 'revise' && naive.results.size > 0) {
      // Recent results are the likelier to be held.
      const earlier = [...naive.results.values()].at(-1 - (step.id % Math.min(12, naive.results.size)))!;
      const was = known.get(earlier.key)!;
      const changes = { rejected: { v: 'text!' }, leaf: { k0: (was.k0 + 3 * step.w) % 81 }, parents: step.path };
      const data = step.change === 'withdrawn' ? undefined : { ...was, v: step.v, ...changes[step.change] };
      const times = { earlier: --earliestMs, later: ++nowMs };
      release({
        ...earlier,
        revision: earlier.revision + 1,
        data,
        timeMs: times[step.change] ?? earlier.timeMs,
        atMs: nowMs,
      });
    } else if (step.do === 'resend') {
      // With a value that can be read, as after a mend.
      for (const stale of rejected.filter(({ key, revision }) => (naive.results.get(key)?.revision ?? 0) > revision)) {
        holderOf(known.get(stale.key)!.k0).resend({ ...stale, data: { ...stale.data, v: 55 } });
      }
    } else if (step.do === 'fill') {
      holderOf(step.id).refill(true);
    } else if (step.do === 'row' && (kinds[step.level] ?? 'path') !== 'path') {
      const level = step.level + 1;
      const data = { ...step.path, [`k${level}`]: step.key, up: step.up };
      const tell = (rig: Rig) => rig.sendTo(`s${level}`, data);
      if (naive.closesCycle(level, data)) {
        told.forEach((rig) => expect(() => tell(rig)).toThrow(Rejection));
      } else {
        told.forEach(tell);
        naive.rows.set(`l${level}:${step.key}`, data);
      }
      nowMs += 1;
    } else if (step.do === 'remove') {
      holderOf(step.id).topology.remove([{ key: String(step.id) }]);
      // As if its results had expired too.
      for (const [key] of [...known].filter(([, { k0 }]) => k0 === step.id)) {
        [naive.results, holderOf(step.id).stored].forEach((results) => results.delete(key));
      }
    } else if (step.do === 'slice') {
      all.forEach(({ topology }) => topology.settle(nowMs, 1 + step.id));
    } else if (step.do === 'wait') {
      nowMs += step.id * 10;
    } else if (step.do === 'restart' || step.do === 'edit') {
      all.forEach((rig) => (step.do === 'restart' ? rig.restart() : rig.edit({})));
    } else if (step.do === 'check') {
      [0, 1, 2].forEach((id) => holderOf(id).refill());
      const shown = (await outcome()).nodes
        .filter(({ level }) => level !== 'l0')
        .map(({ level, id, kpis, leaves, stale, coverage }) => [
          `${level}:${id}`,
          { kpis, leaves, stale, coverage: coverage.sum },
        ]);
      const expected = naive.nodes(nowMs);
      Object.values(expected).forEach(({ kpis }) => without.flat().forEach((name) => delete kpis[name]));
      expect(Object.fromEntries(shown)).toEqual(expected);
    }
  }
}

function forAll(seed: number, cast: (kinds: Kind[], kpis: typeof KPIS) => Cast) {
  return fc.assert(
    fc.asyncProperty(scenario, (drawn) => play(drawn, cast(drawn.kinds, kpisOf(drawn)))),
    { seed, numRuns: 50 }
  );
}

describe('every operation equals a naive recomputation from the leaves', () => {
  test('on one engine', () =>
    forAll(1, (kinds, kpis) => {
      const rig = engineOf(levelsOf(kinds), kpis);
      return { holderOf: () => rig, told: [rig], all: [rig], outcome: async () => rig };
    }));

  test('split over back ends that know the whole topology, two of them behind a front end of their own', () =>
    forAll(2, (kinds, kpis) => {
      const [a, b, c] = [0, 1, 2].map(() => engineOf(levelsOf(kinds), kpis)) as [Rig, Rig, Rig];
      const levels = levelsOf(kinds.map(() => 'path')).slice(1);
      const middle = new Rig({ levels, kpis, merge: { remotes: remotesNamed('b', 'c') } });
      const front = new Rig({ levels, kpis, merge: { remotes: remotesNamed('a', 'middle') } });
      return {
        holderOf: (id) => [a, b, c][id % 3]!,
        told: [a, b, c],
        all: [a, b, c, middle, front],
        outcome: async () => front.merge({ a, middle: await middle.merge({ b, c }) }),
      };
    }));

  test('split over a front end that rolls further up, and back ends that know only the lower levels', () =>
    forAll(3, (kinds, kpis) => {
      const known = kinds.findIndex((kind) => kind !== 'path') + 1 || kinds.length;
      const lower = levelsOf(kinds.slice(0, known).map(() => 'path')).slice(0, -1);
      const [a, b] = [engineOf(lower, kpis), engineOf(lower, kpis)];
      const front = engineOf(levelsOf(kinds), kpis);
      front.edit({ merge: { remotes: remotesNamed('a', 'b') } });
      const top = new Rig({
        levels: levelsOf(kinds.map(() => 'path')).slice(1),
        kpis,
        merge: { remotes: remotesNamed('front') },
      });
      let checks = 0;
      return {
        holderOf: (id) => [a, b, front][id % 3]!,
        told: [front],
        all: [a, b, front, top],
        // Every other time, the front end is seen through one more.
        outcome: async () => (await front.merge({ a, b })) && (checks++ % 2 === 0 ? front : top.merge({ front })),
      };
    }));
});
