import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import fc from 'fast-check';
import { parse } from 'yaml';

import { TestEngine } from '../testing/test-engine';
import { fieldReader } from '../values/fields';

import { FileRun } from './file-run';

const PAGE = readFileSync(join(__dirname, '../../docs/recipes.md'), 'utf8');

const cellsOf = (line) =>
  line
    .slice(1, -1)
    .split('|')
    .map((cell) => cell.trim());

function recipeOf(section) {
  const yaml = /^```yaml\n(.*?)^```/ms.exec(section)[1];
  const definition = parse(yaml);
  const files = [...section.matchAll(/^`(\S+)\.csv`\n\n```csv\n(.*?)\n```/gms)].map(([, name, text]) => {
    const [header, ...lines] = text.split('\n');
    return { name, header, lines, isTable: !definition.streams.some((stream) => stream.name === name) };
  });
  const [columns, , ...rows] = section.match(/^\|.*\|$/gm).map(cellsOf);
  const last = definition.streams.at(-1);
  const textOf = (result, column) =>
    column === 'start'
      ? new Date(result.meta.start).toLocaleString('sv', { timeZone: last.time?.zone ?? 'UTC' }).slice(0, 16)
      : String(fieldReader(column)(result) ?? '');
  return {
    title: section.slice(0, section.indexOf('\n')),
    yaml,
    definition,
    inputs: files.filter(({ isTable }) => !isTable),
    tables: files.filter(({ isTable }) => isTable),
    stream: last.name,
    topology: definition.topologies?.[0],
    shown: rows.map((cells) => cells.join(' | ')).sort(),
    asShown: (results) => results.map((result) => columns.map((name) => textOf(result, name)).join(' | ')).sort(),
  };
}

const RECIPES = PAGE.split(/^## /m).slice(1).map(recipeOf);

const csvOf = ({ header }, lines) => [header, ...lines].join('\n');

/** As written, backwards, and in two other orders. */
function ordersOf(items) {
  const shuffles = fc.shuffledSubarray(items, { minLength: items.length });
  return [items, items.toReversed(), ...fc.sample(shuffles, { seed: items.length, numRuns: 2 })];
}

const folder = mkdtempSync(join(tmpdir(), 'weir-'));
afterAll(() => rmSync(folder, { recursive: true }));

function written(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

describe.each(RECIPES)('$title', ({ yaml, definition, inputs, tables, stream, topology, shown, asShown }) => {
  test.each([0, 1, 2])('weir run gives what the page shows, in order %d', async (order) => {
    const named = (each) => ({
      name: each.name,
      file: written(`${each.name}.csv`, csvOf(each, ordersOf(each.lines)[order])),
    });
    const [{ file }, ...input] = inputs.map(named);
    const options = { input, table: tables.map(named), kpis: topology !== undefined };
    const run = await FileRun.prepare(written('recipe.yaml', yaml), file, options);
    const [rows, faults] = [[], []];
    const note = (fault) => faults.push(fault);
    await run.run({ onRow: (row) => rows.push(row), onWarning: note, onRejected: note });
    expect([faults, asShown(rows)]).toEqual([[], shown]);
  });

  const events = inputs.flatMap((input) => input.lines.map((line) => [input.name, csvOf(input, [line])]));

  test.each([0, 1, 2, 3])('so does an engine that releases all it can after each event, in order %d', async (order) => {
    const engine = await TestEngine.start();
    const path = `/v1/solutions/${definition.name}`;
    const asCsv = { 'content-type': 'text/csv' };
    const items = async (rest) => (await engine.ok('GET', `${path}/${rest}`)).items;
    await engine.ok('PUT', path, definition);
    for (const table of tables) {
      await engine.ok('PUT', `${path}/tables/${table.name}`, csvOf(table, table.lines), asCsv);
    }
    for (const [at, [name, csv]] of ordersOf(events)[order].entries()) {
      expect(await engine.ok('POST', `${path}/streams/${name}/events`, csv, asCsv)).toMatchObject({ rejected: 0 });
      await (at === order && engine.restart());
      // A second aggregate waits as long as the first.
      await engine.pass('2h');
      await engine.pass('2h');
    }
    const nodes = await Promise.all(
      topology?.levels.map(({ name }) => items(`topologies/${topology.name}/nodes?level=${name}`)) ?? []
    );
    const rows = asShown(topology ? nodes.flat() : await items(`streams/${stream}/results?limit=1000`));
    expect(yaml.includes('fill:') ? rows.slice(0, shown.length) : rows).toEqual(shown);
  });
});
