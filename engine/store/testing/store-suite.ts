import { decode, encode } from '../encoding';
import type { Block, BlockQuery, Store, Write } from '../store';

const LEDGER = { owner: 'solution', name: 'results/Zürich' };

const bytes = (text: string): Buffer => Buffer.from(text);

async function all<Item>(items: AsyncIterable<Item>): Promise<Item[]> {
  const found: Item[] = [];
  for await (const item of items) {
    found.push(item);
  }
  return found;
}

/** Block n holds the items from 10n - 9 to 10n, and times from 100n to 100n + 50. */
function block(number: number, content = bytes(`block ${number}`)): Block {
  return { last: 10 * number, count: 10, fromMs: 100 * number, toMs: 100 * number + 50, atMs: number, content };
}

const putBlock = (...args: Parameters<typeof block>): Write => ({
  type: 'putBlock',
  ledger: LEDGER,
  ...block(...args),
});
const numbers = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

/** What every Store must do. `emptyPlace` gives the function that opens, and opens again, a store with nothing in it. */
export function describeStore(name: string, emptyPlace: () => Promise<() => Promise<Store>>): void {
  describe(name, () => {
    let open: () => Promise<Store>;
    let store: Store;
    const reopen = async (): Promise<void> => {
      await store.close();
      store = await open();
    };

    beforeEach(async () => {
      open = await emptyPlace();
      store = await open();
    });
    afterEach(() => store.close());

    it('keeps the newest record of each id, in order of id, by kind', async () => {
      const put = (kind: string, id: string, text: string): Write => ({
        type: 'putRecord',
        kind,
        id,
        content: encode(text),
      });
      await store.commit([put('a', 'b', 'old'), put('a', 'Z', 'first'), put('a', 'c', 'gone'), put('b', 'b', 'other')]);
      await store.commit([put('a', 'b', 'new'), { type: 'dropRecord', kind: 'a', id: 'c' }]);
      await reopen();
      expect((await store.records('a')).map(decode)).toEqual(['first', 'new']);
      expect(await store.records('none')).toEqual([]);
    });

    it('keeps its identity through a restart, and shares it with no store made afresh', async () => {
      const identity = await store.identity();
      await reopen();
      expect(await store.identity()).toBe(identity);
      open = await emptyPlace();
      await reopen();
      expect(await store.identity()).not.toBe(identity);
    });

    it('gives back every byte', async () => {
      const content = Buffer.from(numbers(256).map((number) => number - 1));
      await store.commit([{ type: 'appendLog', owner: 'o', row: 1, content }]);
      expect(await all(store.log('o'))).toEqual([{ row: 1, content }]);
    });

    it('commits all or nothing', async () => {
      const row: Write = { type: 'appendLog', owner: 'o', row: 1, content: bytes('row') };
      await expect(store.commit([putBlock(1), row, row])).rejects.toThrow();
      await reopen();
      expect([await all(store.log('o')), await all(store.blocks(LEDGER))]).toEqual([[], []]);
    });

    it('reads a long log oldest first, and trims its oldest rows', async () => {
      await store.commit(
        numbers(2500).map((row) => ({ type: 'appendLog', owner: 'o', row, content: bytes(`${row}`) }))
      );
      await store.commit([
        { type: 'trimLog', owner: 'o', upToRow: 100 },
        { type: 'appendLog', owner: 'other', row: 1, content: bytes('') },
      ]);
      const expected = numbers(2500).slice(100);
      expect((await all(store.log('o'))).map(({ row, content }) => `${row} ${content}`)).toEqual(
        expected.map((row) => `${row} ${row}`)
      );
    });

    it('finds a receipt by its owner and key until it is trimmed', async () => {
      const receipt = { digest: 'digest', answer: '{"accepted":1}', atMs: 1_700_000_000_000 };
      await store.commit([
        { type: 'putReceipt', owner: 'o', key: 'old', ...receipt, atMs: receipt.atMs - 1 },
        { type: 'putReceipt', owner: 'o', key: 'new', ...receipt },
        { type: 'trimReceipts', upToMs: receipt.atMs - 1 },
        { type: 'trimReceipts', fromMs: receipt.atMs + 1, upToMs: 2 ** 51 },
      ]);
      expect(await store.receipt('o', 'new')).toEqual(receipt);
      expect([await store.receipt('o', 'old'), await store.receipt('other', 'new')]).toEqual([undefined, undefined]);
    });

    it('drops one receipt, and takes another in its place', async () => {
      const put = (key: string, answer: string) =>
        ({ type: 'putReceipt', owner: 'o', key, digest: '', answer, atMs: 1 }) as const;
      const drop = (key: string) => ({ type: 'dropReceipt', owner: 'o', key }) as const;
      await store.commit([put('a', 'first'), put('b', 'first'), put('c', 'first')]);
      await store.commit([drop('a'), drop('b'), put('b', 'second')]);
      const receipts = await Promise.all(['a', 'b', 'c'].map((key) => store.receipt('o', key)));
      expect(receipts.map((receipt) => receipt?.answer)).toEqual([undefined, 'second', 'first']);
    });

    it.each<[BlockQuery, number[]]>([
      [{}, [1, 2, 3, 4]],
      [{ newestFirst: true }, [4, 3, 2, 1]],
      [{ after: 19 }, [2, 3, 4]],
      [{ after: 20 }, [3, 4]],
      [{ before: 21 }, [1, 2]],
      [{ before: 22, newestFirst: true }, [3, 2, 1]],
      [{ before: 1 }, []],
      [{ after: 14, before: 16 }, [2]],
      [{ fromMs: 250, toMs: 300 }, [2, 3]],
      [{ fromMs: 251, toMs: 299 }, []],
    ])('finds the blocks for %j', async (query, found) => {
      await store.commit(numbers(4).map((number) => putBlock(number)));
      expect(await all(store.blocks(LEDGER, query))).toEqual(found.map((number) => block(number)));
      expect(await all(store.heads(LEDGER, query))).toEqual(
        found.map((number) => ({ ...block(number), content: undefined }))
      );
    });

    it('goes on reading a long ledger where it paused, while commits go on', async () => {
      await store.commit(numbers(1100).map((number) => putBlock(number)));
      const read: number[] = [];
      for await (const { last } of store.blocks(LEDGER, { before: 11_001 })) {
        if (read.push(last / 10) === 5) {
          await store.commit([putBlock(1101), { type: 'trimLedger', ledger: LEDGER, upTo: 30 }]);
        }
      }
      expect(read).toEqual(numbers(1100));
    });

    it('reads blocks that are too large to share a page', async () => {
      await store.commit(numbers(3).map((number) => putBlock(number, Buffer.alloc(9_000_000, number))));
      const found = await all(store.blocks(LEDGER, { newestFirst: true }));
      expect(found.map(({ content }) => `${content.length} of ${content.at(-1)}`)).toEqual(
        [3, 2, 1].map((number) => `9000000 of ${number}`)
      );
      const chosen = await all(store.blocksAt(LEDGER, [10, 15, 30, 40]));
      expect(chosen.map(({ last, content }) => [last, content.at(-1)])).toEqual([
        [10, 1],
        [30, 3],
      ]);
    });

    it("replaces a block, and remembers a ledger's last number until the ledger is dropped", async () => {
      await store.commit([putBlock(1), putBlock(2), putBlock(1, bytes('mended'))]);
      expect((await all(store.blocks(LEDGER))).map(({ content }) => String(content))).toEqual(['mended', 'block 2']);
      await store.commit([{ type: 'trimLedger', ledger: LEDGER, upTo: 20 }]);
      expect([await all(store.heads(LEDGER)), [...(await store.ledgers(LEDGER.owner))]]).toEqual([
        [],
        [[LEDGER.name, 20]],
      ]);
      await store.commit([{ type: 'dropLedger', ledger: LEDGER }]);
      expect((await store.ledgers(LEDGER.owner)).size).toBe(0);
    });

    it("drops one block, and keeps the others and the ledger's last number", async () => {
      await store.commit(numbers(3).map((number) => putBlock(number)));
      await store.commit([10, 30].map((last) => ({ type: 'dropBlock', ledger: LEDGER, last })));
      expect(await all(store.blocks(LEDGER))).toEqual([block(2)]);
      expect([...(await store.ledgers(LEDGER.owner))]).toEqual([[LEDGER.name, 30]]);
    });

    it("drops all that an owner has, and nothing of another's", async () => {
      const content = bytes('x');
      const oneOfEach = (owner: string): Write[] => [
        { type: 'appendLog', owner, row: 1, content },
        { type: 'putReceipt', owner, key: 'k', digest: '', answer: '', atMs: 1 },
        { type: 'putBlock', ledger: { owner, name: 'n' }, ...block(1) },
      ];
      const countsOf = async (owner: string): Promise<number[]> => [
        (await all(store.log(owner))).length,
        (await store.receipt(owner, 'k')) ? 1 : 0,
        (await all(store.heads({ owner, name: 'n' }))).length,
        (await store.ledgers(owner)).size,
      ];
      await store.commit([...oneOfEach('gone'), ...oneOfEach('kept'), { type: 'dropOwner', owner: 'gone' }]);
      await store.tidy();
      expect([await countsOf('gone'), await countsOf('kept')]).toEqual([Array(4).fill(0), Array(4).fill(1)]);
      expect((await store.diskUse()).usedBytes).toBeGreaterThan(0);
    });
  });
}
