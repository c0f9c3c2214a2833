import fc from 'fast-check';

import { batchOf } from '../batch/batch';
import { Faults } from '../batch/faults';
import { spanEvents } from '../batch/testing/spans';
import { Grouping } from '../values/grouping';

import { KeyIndex, NO_KEY } from './key-index';
import { Keys } from './keys';

const ONE_FIELD = new Keys(new Grouping(['k']));

function keyed(text) {
  ONE_FIELD.set(text);
  return ONE_FIELD;
}

test('after any additions and deletions it holds what a Map holds', () => {
  const texts = Array.from({ length: 300 }, (_, n) => (n === 0 ? '' : `k${n}\u6c34`.repeat(1 + (n % 3))));
  const run = fc.record({ isAdded: fc.boolean(), from: fc.nat(299), length: fc.nat(300) });
  fc.assert(
    fc.property(fc.array(run), (runs) => {
      const [index, model] = [new KeyIndex(), new Map()];
      const valueOf = (text, handle = index.find(keyed(text), 0)) =>
        handle === NO_KEY ? undefined : index.valueAt(handle);
      for (const { isAdded, from, length } of runs) {
        for (const text of texts.slice(from, from + length).filter((each) => model.has(each) !== isAdded)) {
          if (isAdded) {
            index.add(keyed(text), 0, from);
            model.set(text, from);
          } else {
            index.delete(index.find(keyed(text), 0));
            model.delete(text);
          }
        }
        expect(index.size).toBe(model.size);
        expect(texts.filter((text) => valueOf(text) !== model.get(text))).toEqual([]);
      }
    }),
    { seed: 1 }
  );
});

test('keys with equal hashes are told apart', () => {
  const index = new KeyIndex();
  const texts = ['', 'a', 'abcd', 'abcde', 'abce'];
  texts.forEach((text, value) => index.add(keyed(text), 0, value, 7));
  index.delete(index.find(keyed('a'), 0, 7));
  expect(texts.map((text) => index.valueAt(index.find(keyed(text), 0, 7)))).toEqual([0, -1, 2, 3, 4]);
});

test('a key read from columns is the one that its whole event gives, or has the same fault', () => {
  const value = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 6 }),
    fc.string(),
    fc.constantFrom('u\u0308', '\u00fc', '7', 7, 7.5, -0, 1e21, true, null, undefined, [1], '\u0436\u6c34', '\ud800'),
    fc.constantFrom('x'.repeat(9000), 'x'.repeat(16_001))
  );
  fc.assert(
    fc.property(
      fc.subarray(['a', 'b']),
      fc.array(fc.record({ a: value, b: value }), { minLength: 1 }),
      (fields, objects) => {
        const [grouping, faults, index] = [new Grouping(fields), new Faults(), new KeyIndex()];
        const [read, set] = [new Keys(grouping), new Keys(grouping)];
        const events = spanEvents(objects);
        read.read(batchOf(events), faults);
        objects.forEach((_, row) => {
          if (faults.reasonFor(row) !== undefined) {
            return expect(() => grouping.keyOf(events.data(row))).toThrow(faults.reasonFor(row));
          }
          const key = grouping.keyOf(events.data(row));
          const handle = index.find(read, row) || index.add(read, row, row);
          const texts = index.textsOf(handle, fields.length);
          set.set(key);
          expect([index.find(set, 0), fields.length > 1 ? JSON.stringify(texts) : (texts[0] ?? '')]).toEqual([
            handle,
            key,
          ]);
        });
      }
    ),
    { seed: 1 }
  );
});
