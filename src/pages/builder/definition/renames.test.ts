import { parse } from 'yaml';

import { kindOf } from '../../../../engine/model/definition/functions';
import { solutionSchema } from '../../../../engine/model/definition/solution';
import { fieldReference, withFieldsRenamed } from '../../../../engine/model/field-references';
import { closeForm, openForm } from '../forms/form';
import { formOf } from '../parts/functions';
import { KPI_FORM } from '../parts/kpi';
import { STREAM_FORM } from '../parts/stream';
import { TOPOLOGY_FORM } from '../parts/topology';

import { rewrite } from './document';
import { findPart, functionsOf, kpisOf, STREAMS, TOPOLOGIES } from './edits';
import { changeAndRename } from './renames';

const YAML = `name: shop
streams:
  - name: sales
    functions:
      - name: priced
        map: { cost: units * price }
      - name: daily
        aggregate:
          groupBy: [till]
          close: { when: cost > 9 && event.cost > 1 }
          values:
            cost: { op: sum, field: cost } # gross
            n: { op: count }
            mean: { formula: cost / n }
      - name: large
        filter: cost > 0 and till != "cost"
  - name: monthly
    from: sales
    functions:
      - name: sum
        aggregate:
          values:
            cost: { op: sum, field: cost, where: cost < 5 }
      - name: after
        filter: cost > 2
  - name: rounded
    from: sales
    functions:
      - name: round
        map: { tax: cost / 5, cost: round(cost), twice: cost * 2 }
topologies:
  - name: chain
    stream: sales
    levels:
      - { name: till, key: till }
      - { name: site, key: site, stream: sales }
    kpis:
      - { name: total, op: sum, field: cost }
      - { name: best, over: site, op: max, field: total }
      - { name: half, formula: total / 2 }
      - { name: raw, op: sum, field: total }
    merge: { remotes: [{ name: other, solution: east }], stream: sales, levels: [site], limitResult: { level: site } }
  - name: front
    levels: [{ name: site, key: site }]
    kpis: [{ name: total, op: count }]
    merge: { remotes: [{ name: here, topology: chain }] }
`;

const DAILY = { list: functionsOf('sales'), name: 'daily' };
const CHAIN = { list: TOPOLOGIES, name: 'chain' };

/** Opens a part's form, lets `type` change the draft, and saves it. */
function edited(part, type: (draft) => void, yaml = YAML) {
  const base = findPart(parse(yaml), part);
  const form =
    { streams: STREAM_FORM, topologies: TOPOLOGY_FORM, kpis: KPI_FORM }[part.list.key] ?? formOf(kindOf(base));
  const draft = JSON.parse(JSON.stringify(openForm(form, base)));
  type(draft);
  const { part: mine, faults } = closeForm(form, draft, '');
  const text = rewrite(yaml, changeAndRename(part, base, mine));
  const lines = yaml.split('\n');
  return {
    text,
    faults: [...faults, ...(solutionSchema.safeParse(parse(text)).error?.issues ?? [])].map(({ message }) => message),
    changed: text.split('\n').flatMap((line) => (lines.includes(line) ? [] : line.trim())),
  };
}

test('all that reads a stream follows its new name', () => {
  const { text, faults } = edited({ list: STREAMS, name: 'sales' }, (draft) => (draft.name = 'orders'));
  expect([text, faults]).toEqual([YAML.replaceAll('sales', 'orders'), []]);
});

test('a value is followed as far as its field reaches, and no further', () => {
  expect(edited(DAILY, (draft) => (draft.aggregate.values[0].name = 'net cost'))).toMatchObject({
    faults: [],
    changed: [
      'close: { when: "`net cost` > 9 && event.cost > 1" }',
      'net cost: { op: sum, field: cost } # gross',
      'mean: { formula: "`net cost` / n" }',
      'filter: \'`net cost` > 0 and till != "cost"\'',
      'cost: { op: sum, field: net cost, where: "`net cost` < 5" }',
      'map: { tax: "`net cost` / 5", cost: round(`net cost`), twice: cost * 2 }',
      '- { name: total, op: sum, field: net cost }',
    ],
  });
});

const withLines = (after: string, ...lines: string[]) => YAML.replace(after, [after, ...lines].join('\n'));
const renameCost = (yaml: string) => edited(DAILY, (draft) => (draft.aggregate.values[0].name = 'net'), yaml);

test("a value is followed by the outputs that it reaches, and not by those of another aggregate's", () => {
  const outputs = [
    '- { name: p, prometheus: { url: http://p, labels: [till, cost], values: cost } }',
    '- { name: k, kafka: { brokers: k:1, topic: cost, key: cost } }',
    '- { name: m, mqtt: { url: mqtt://m, topic: "cost/{cost}/{costs}" } }',
  ];
  const lines = ['    outputs:', ...outputs.map((output) => `      ${output}`)];
  expect(renameCost(withLines('  - name: sales', ...lines)).changed.slice(0, 3)).toEqual([
    '- { name: p, prometheus: { url: http://p, labels: [till, net], values: net } }',
    '- { name: k, kafka: { brokers: k:1, topic: cost, key: net } }',
    '- { name: m, mqtt: { url: mqtt://m, topic: "cost/{net}/{costs}" } }',
  ]);
  expect(renameCost(withLines('  - name: monthly', ...lines)).text).toContain(lines.join('\n'));
});

test.each([
  '{ name: x, script: { groupBy: cost, code: x } }',
  '{ name: x, aggregate: { groupBy: cost, close: { when: cost > 1, before: cost != event.cost } } }',
  '{ name: x, filter: meta.previous.cost != cost }',
])('a value is followed in %s', (next) => {
  const yaml = withLines('till != "cost"', `      - ${next}`);
  expect(renameCost(yaml).changed).toContain(`- ${next.replaceAll('cost', 'net')}`);
});

test("a level's key that two streams share is followed in the one that changes", () => {
  const level = '{ name: site, key: site, stream: sales }';
  expect(renameCost(YAML.replace(level, '{ name: site, key: cost, stream: monthly }')).changed).toContain(
    '- { name: site, key: net, stream: monthly, ownKey: cost }'
  );
  const fedElsewhere = YAML.replace('    stream: sales', '    stream: monthly').replace('key: site,', 'key: cost,');
  expect(renameCost(fedElsewhere).changed).toContain('- { name: site, key: cost, stream: sales, ownKey: net }');
});

test('a stream is followed where close rules, KPIs and levels compare meta.stream with it', () => {
  const yaml = YAML.replace('event.cost > 1', 'event.meta.stream == "sales"')
    .replace('field: total }', 'field: total, where: meta.stream == "sales" }')
    .replace('key: till }', 'key: till, removeWhen: meta.stream != "sales" }');
  const { text } = edited({ list: STREAMS, name: 'sales' }, (draft) => (draft.name = 'orders'), yaml);
  expect(text).toBe(yaml.replaceAll('sales', 'orders'));
});

test('a level is followed by the KPIs over it and by the merge', () => {
  expect(edited(CHAIN, (draft) => (draft.levels[1].name = 'shop'))).toMatchObject({
    faults: [],
    changed: [
      '- { name: shop, key: site, stream: sales }',
      '- { name: best, over: shop, op: max, field: total }',
      'merge: { remotes: [{ name: other, solution: east }], stream: sales, levels: [shop], limitResult: { level: shop } }',
    ],
  });
});

test('a KPI is followed by the KPIs that read it, and not by one that reads a field of that name', () => {
  expect(edited({ list: kpisOf('chain'), name: 'total' }, (draft) => (draft.name = 'takings')).changed).toEqual([
    '- { name: takings, op: sum, field: cost }',
    '- { name: best, over: site, op: max, field: takings }',
    '- { name: half, formula: takings / 2 }',
  ]);
});

test('totals, defaultIf and a test against a parent follow what they read', () => {
  const tested = '{ name: over, op: count, parentLevel: site, where: n > parent.cost }';
  const share = '{ name: part, formula: total / total.total, defaultValue: 0, defaultIf: total > cost }';
  const yaml = YAML.replace('      - { name: raw,', `      - ${tested}\n      - ${share}\n$&`);
  expect(edited(CHAIN, (draft) => (draft.levels[1].name = 'shop'), yaml).text).toContain('parentLevel: shop');
  expect(edited({ list: kpisOf('chain'), name: 'total' }, (draft) => (draft.name = 'sum'), yaml).text).toContain(
    'formula: sum / total.sum, defaultValue: 0, defaultIf: sum > cost'
  );
  expect(edited(DAILY, (draft) => (draft.aggregate.values[0].name = 'net'), yaml).changed).toEqual(
    expect.arrayContaining([tested, share].map((kpi) => `- ${kpi.replace('cost', 'net')}`))
  );
});

test('every merge goes on asking the same topology after a rename', () => {
  const { topologies } = parse(edited(CHAIN, (draft) => (draft.name = 'stores')).text);
  expect(topologies.map(({ merge }) => merge.remotes)).toEqual([
    [{ name: 'other', solution: 'east', topology: 'chain' }],
    [{ name: 'here', topology: 'stores' }],
  ]);
});

test('renamedFrom is written when more changes, and is never left pointing at an older name', () => {
  const first = edited(DAILY, (draft) => {
    draft.name = 'each day';
    draft.aggregate.values[0].name = 'amount';
  });
  expect(first.changed).toEqual(
    expect.arrayContaining(['renamedFrom: daily', 'amount: { op: sum, field: cost, renamedFrom: cost } # gross'])
  );

  const renamed = { ...DAILY, name: 'each day' };
  const second = edited(renamed, (draft) => (draft.aggregate.values[0].name = 'net'), first.text);
  const third = edited(renamed, (draft) => (draft.name = 'day'), second.text);
  expect(third.text).not.toContain('renamedFrom');
  expect(third.text).toContain('mean: { formula: net / n }');
});

test("a value cannot take another's name in the same save, where it would get that one's data", () => {
  const { faults } = edited(DAILY, ({ aggregate: { values } }) => {
    values[0].name = 'n';
    values[1].name = 'events';
  });
  expect(faults).toEqual([expect.stringContaining('Another value is saved as "n"')]);
});

test('only whole fields of an expression are renamed', () => {
  const expression = String.raw`max(max, a.max, maxi, max_2, ämax, "max \" max", 'max', x[0].max, 1max) + ` + '`max`';
  expect(withFieldsRenamed(expression, new Map([['max', 'top']]))).toBe(
    expression.replace('(max,', '(top,').replace('`max`', 'top')
  );
});

test('an odd field is quoted in an expression', () => {
  expect(['a.b', 'a b', 'not', '1st', 'a`b'].map(fieldReference)).toEqual(['a.b', '`a b`', '`not`', '`1st`', '`a``b`']);
});

test.each([
  ['cost > 1', 'cost > 1', 'net > 1'],
  ['event.cost > cost', 'event.cost > net', 'event.net > cost'],
])('close.before and anchor follow a value: %s', (before, own, later) => {
  const yaml = `name: shop
streams:
  - name: sales
    functions:
      - { name: daily, aggregate: { close: { before: ${before} }, values: { cost: { op: count } } } }
      - { name: later, aggregate: { period: month, anchor: cost, close: { before: ${before} } } }
`;
  const { text } = edited(DAILY, (draft) => (draft.aggregate.values[0].name = 'net'), yaml);
  expect(parse(text).streams[0].functions.map(({ aggregate }) => [aggregate.close.before, aggregate.anchor])).toEqual([
    [own, undefined],
    [later, 'net'],
  ]);
});
