import { createHash } from 'node:crypto';

import fc from 'fast-check';

import { JournalLog } from '../../partition/journal-log';
import { encode } from '../../store/encoding';

import { DigestIndex } from './digest-index';
import { Subject } from './id-digests';
import { SeenIds } from './seen-ids';

/** A disk in memory, which can be full. */
function diskOf(spillAboveBytes) {
  const disk = {
    spillAboveBytes,
    isFull: false,
    open: 0,
    reads: 0,
    create() {
      let content = Buffer.alloc(0);
      disk.open += 1;
      return {
        append: (bytes) => !disk.isFull && Boolean((content = Buffer.concat([content, bytes]))),
        read(offset, into) {
          disk.reads += 1;
          if (content.copy(into, 0, offset) < into.length) {
            throw new Error('read past the end');
          }
        },
        close() {
          content = Buffer.alloc(0);
          disk.open -= 1;
        },
      };
    },
  };
  return disk;
}

const ON_ARRIVAL = { onEventTime: false, withinMs: 10, lifeMs: 10 };

function seenIdsOn(disk, rule = ON_ARRIVAL) {
  const seen = new SeenIds('owner', ['id'], rule);
  seen.spillTo(disk);
  return seen;
}

/** Keeps the rows of one journal, as a store does. */
class StoredIds {
  writtenBytes = 0;
  private log;

  constructor(
    private readonly disk,
    public rows = [],
    private readonly rule = ON_ARRIVAL
  ) {}

  async open() {
    const seen = seenIdsOn(this.disk, this.rule);
    this.log = new JournalLog(seen, 0);
    await this.log.recover({ log: () => this.rows, chunks: () => [] }, 0);
    return seen;
  }

  commit() {
    const writes = [];
    this.log.flush(writes);
    for (const write of writes) {
      if (write.type === 'trimLog') {
        this.rows = this.rows.filter(({ row }) => row > write.upToRow);
      } else if (write.type === 'appendLog') {
        this.rows.push(write);
        this.writtenBytes += write.content.length;
      }
    }
  }
}

const see = (seen, id, atMs) => seen.see(seen.digestOf(String(id)), 0, atMs);

const command = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({ from: fc.nat(150), count: fc.nat(60), stepMs: fc.integer({ min: -1, max: 3 }) }),
  },
  { weight: 2, arbitrary: fc.record({ olderThanMs: fc.nat(25) }) },
  { weight: 3, arbitrary: fc.constantFrom('commit', 'commit', 'commit', 'restart', 'fill or free the disk') }
);

test('it agrees with a Map through renewals, expiry, compaction, restarts and a full disk', async () => {
  const run = async (spillAboveBytes, commands) => {
    const disk = diskOf(spillAboveBytes);
    const model = new Map();
    const stored = new StoredIds(disk);
    let [nowMs, seen] = [100, await stored.open()];
    for (const each of commands) {
      if (each === 'commit') {
        stored.commit();
      } else if (each === 'restart') {
        stored.commit();
        seen.close();
        seen = await stored.open();
      } else if (typeof each === 'string') {
        disk.isFull = !disk.isFull;
      } else if ('olderThanMs' in each) {
        seen.forgetUpTo(nowMs - each.olderThanMs, 1);
        model.forEach((atMs, id) => atMs <= nowMs - each.olderThanMs && model.delete(id));
      } else {
        nowMs += each.stepMs;
        const ids = Array.from({ length: each.count }, (_, at) => each.from + at);
        expect(ids.map((id) => see(seen, id, nowMs))).toEqual(ids.map((id) => model.get(id) ?? -Infinity));
        ids.forEach((id) => model.set(id, Math.max(nowMs, model.get(id) ?? -Infinity)));
      }
      const times = [...model.values()];
      expect([seen.idCount, seen.countBetween(nowMs - 9, nowMs - 2)]).toEqual([
        model.size,
        times.filter((atMs) => nowMs - 9 < atMs && atMs <= nowMs - 2).length,
      ]);
      expect(seen.oldestMs).toBeLessThanOrEqual(Math.min(...times));
    }
    seen.forgetUpTo(Infinity, 1);
    expect([seen.idCount, seen.oldestMs, disk.open]).toEqual([0, Infinity, 0]);
  };
  const commands = fc.array(command, { minLength: 30, maxLength: 80 });
  await fc.assert(fc.asyncProperty(fc.constantFrom(0, 200, 4000), commands, run), { seed: 1, numRuns: 60 });
});

test('a digest stays what it is, since logs keep nothing else of an id', () => {
  const { digests } = new SeenIds('owner', ['customer', 'id'], ON_ARRIVAL);
  digests.key = Int32Array.of(1, 2, 3, 4);
  expect(Buffer.from(digests.of(Subject.id, '["Müller","7"]').buffer).toString('hex')).toBe(
    'b338a20120f3a1f8f90dbbd220b6f41a'
  );
});

test('digests that share a slot and a fingerprint are told apart', () => {
  const index = new DigestIndex();
  index.spillTo(diskOf(100));
  const digests = Array.from({ length: 100 }, (_, at) => Int32Array.of(7, 7 << 20, at >> 1, at & 1));
  for (const atMs of [1, 2, 3]) {
    expect(digests.map((digest) => index.see(digest, 0, atMs))).toEqual(digests.map(() => atMs - 1 || -Infinity));
  }
  expect(index.size).toBe(100);
});

test('a snapshot misses no id while generations are merged under it', () => {
  const seen = seenIdsOn(diskOf(100_000));
  const ids = Array.from({ length: 40_000 }, (_, id) => id);
  ids.forEach((id) => see(seen, id, 1));
  seen.takeChanges();
  const restored = seenIdsOn(diskOf(100_000));
  const snapshot = seen.snapshot();
  for (let next = snapshot.next(), atMs = 2; !next.done; next = snapshot.next(), atMs++) {
    restored.replay(next.value.content);
    ids.forEach((id) => id % 4 > 0 && see(seen, id, atMs));
    seen.takeChanges().forEach(({ content }) => restored.replay(content));
  }
  const isWrong = (id) => see(restored, id, 0) !== see(seen, id, 0);
  expect([restored.idCount, ids.filter(isWrong)]).toEqual([ids.length, []]);
});

test('a cold id takes under 8 bytes, a new one seldom needs the disk, and a retry reads by the page', () => {
  const disk = diskOf(50_000);
  const seen = seenIdsOn(disk);
  const seeAll = (atMs) => Array.from({ length: 100_000 }, (_, id) => see(seen, id, atMs));
  seeAll(1);
  seen.takeChanges();
  expect(seen.bytes).toBeLessThan(100_000 * 8 + 2 ** 18);
  expect(disk.reads).toBeLessThan(500);
  expect(new Set(seeAll(2))).toEqual(new Set([1]));
  expect(disk.reads).toBeLessThan(5000);
});

test('ids that keep coming take no more and more memory', () => {
  const seen = seenIdsOn(diskOf(1e6));
  for (let atMs = 0; atMs < 5000; atMs++) {
    for (let id = 0; id < 10; id++) {
      see(seen, id, atMs);
    }
    seen.takeChanges();
  }
  expect(seen.bytes).toBeLessThan(20_000);
});

test('the ids of format 1 are known, long ones by their SHA-256', async () => {
  const [long, other] = ['é'.repeat(44), 'x'.repeat(44)];
  const sha = createHash('sha256').update(long).digest('base64');
  const oldRows = [
    [
      [1, [5, ['gone']]],
      [2, [10, ['a', sha, 'é'.repeat(43)]]],
    ],
    [
      [3, [20, ['a']]],
      [1, null],
    ],
  ];
  const stored = new StoredIds(
    diskOf(0),
    oldRows.map((content, at) => ({ row: at + 1, content: encode(content) }))
  );
  await stored.open();
  stored.commit();
  expect(stored.rows.map(({ row }) => row)).toEqual([3]);
  const ids = ['a', long, 'é'.repeat(43), 'gone', sha, other];
  const first = await stored.open();
  expect(ids.map((id) => see(first, id, 30))).toEqual([20, 10, 10, -Infinity, -Infinity, -Infinity]);
  stored.commit();
  const second = await stored.open();
  expect([second.idCount, ...ids.map((id) => see(second, id, 40))]).toEqual([6, 30, 30, 30, 30, 30, 30]);
});

test('the log loses expired ids with no rewriting, and keeps a hold that is older than they are', async () => {
  const stored = new StoredIds(diskOf(1e9));
  const before = await stored.open();
  const hold = { stream: 's', ticket: 't', scope: ['s'], state: 'passed', likeness: '' };
  before.holds.add(' held', hold);
  const digestOf = (id) => Int32Array.of(Math.imul(id, 0x9e3779b1), Math.imul(id, 0x85ebca6b), id, 0);
  for (let atMs = 0; atMs < 60; atMs++) {
    for (let id = atMs * 10_000; id < (atMs + 1) * 10_000; id++) {
      before.see(digestOf(id), 0, atMs);
    }
    before.forgetUpTo(atMs - 25, 1);
    stored.commit();
  }
  expect(stored.writtenBytes).toBeLessThan(600_000 * 16.1);
  expect(stored.rows[0].row).toBeGreaterThan(25);
  const after = await stored.open();
  expect([after.idCount, after.holds.of(' held')]).toEqual([250_000, [hold]]);
  expect([349_999, 350_000].map((id) => after.see(digestOf(id), 0, -Infinity))).toEqual([-Infinity, 35]);
});

test('on event time it keeps the times of each id through expiry, compaction and restarts', async () => {
  const rule = { onEventTime: true, withinMs: 3, lifeMs: 20 };
  const run = async (commands) => {
    const stored = new StoredIds(diskOf(200), [], rule);
    const model = new Map();
    let [nowMs, seen] = [100, await stored.open()];
    for (const [turn, each] of commands.entries()) {
      if (typeof each === 'string') {
        stored.commit();
        seen = each === 'restart' ? await stored.open() : seen;
      } else if ('olderThanMs' in each) {
        seen.forgetUpTo(nowMs - rule.lifeMs, 1000);
      } else {
        nowMs += 2 * Math.abs(each.stepMs);
        for (let id = each.from; id < each.from + each.count; id++) {
          const ms = 3 * ((id * turn) % 4);
          const times = nowMs - model.get(id)?.atMs < rule.lifeMs ? model.get(id).times : [];
          expect(seen.seeRow(seen.digestOf(String(id)), 0, ms, id % 2, nowMs)).toBe(times.includes(ms));
          model.set(id, { atMs: nowMs, times: [...times, ms] });
        }
      }
    }
  };
  await fc.assert(fc.asyncProperty(fc.array(command, { minLength: 60, maxLength: 120 }), run), {
    seed: 1,
    numRuns: 15,
  });
});
