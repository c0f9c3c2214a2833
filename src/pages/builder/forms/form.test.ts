import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

import { kindOf } from '../../../../engine/model/definition/functions';
import { readSource } from '../definition/document';
import { formOf } from '../parts/functions';
import { KPI_FORM } from '../parts/kpi';
import { STREAM_FORM } from '../parts/stream';
import { TOPOLOGY_FORM } from '../parts/topology';
import { TEMPLATES } from '../templates/templates';

import { closeForm, openForm } from './form';

const DEMO = path.join(__dirname, '../../../../provisioning/solutions');
const DEFINITIONS = [
  ...readdirSync(DEMO).flatMap((name) => (name.endsWith('.yaml') ? readFileSync(path.join(DEMO, name), 'utf8') : [])),
  ...Object.values(TEMPLATES).map(({ yaml }) => yaml),
  `streams:
  - name: a
    time: { field: t, marks: end, writtenIn: UTC }
    functions:
      - { name: u, unnest: readings }
      - { name: d, deduplicate: { by: id, within: 3s, remember: 7d } }
      - { name: l, lookup: { table: prices, fields: price, validFrom: since } }
      - { name: c, changes: { by: k, field: v, deadband: 0.5 } }
      - { name: g, aggregate: { period: 5m, every: 10s, fill: { for: 1h }, align: utc, values: { r: { op: rate, field: v, wrap: 32, per: hour } } } }
  - { name: b, from: a, functions: [{ name: g, aggregate: { period: month, anchor: since, offset: -2h, close: { before: start } } }] }
  - { name: c, from: [a, b] }
topologies: [{ name: t, levels: [{ name: l }], kpis: [{ name: k, op: count, parentLevel: l, where: v > parent.v, defaultValue: 0, defaultIf: on }] }]`,
  `streams: [{ name: s, new: 1, functions: [{ name: m, map: { b: 1, a: null } }, { name: d, deduplicate: {} }] }]
topologies: [{ name: t, levels: [{ name: l, new: 1 }], kpis: [{ name: k, op: count, ignoreValues: [{ field: f, value: null }] }] }]`,
];

test('a drawer that is saved untouched changes nothing', () => {
  const parts = DEFINITIONS.map(readSource).flatMap(({ streams = [], topologies = [] }) => [
    ...streams.map((stream) => [STREAM_FORM, stream]),
    ...streams.flatMap(({ functions = [] }) => functions.map((each) => [formOf(kindOf(each)), each])),
    ...topologies.map((topology) => [TOPOLOGY_FORM, topology]),
    ...topologies.flatMap(({ kpis }) => kpis.map((kpi) => [KPI_FORM, kpi])),
  ]);

  expect(parts.length).toBeGreaterThan(40);
  for (const [form, part] of parts) {
    expect(JSON.stringify(closeForm(form, openForm(form, part), ''))).toBe(JSON.stringify({ part, faults: [] }));
  }
});

test('two values of one name are refused, so that neither is lost', () => {
  const draft = { name: 'a', aggregate: { values: [{ op: 'count' }, { name: 'count', op: 'sum', field: 'x' }] } };
  expect(closeForm(formOf('aggregate'), draft, 'f').faults).toEqual([
    { path: 'f.aggregate.values.count.name', message: '"count" is used twice' },
  ]);
});
