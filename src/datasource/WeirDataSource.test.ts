import { getDefaultTimeRange } from '@grafana/data';
import { lastValueFrom } from 'rxjs';

import { setUpDataSource } from './testing/dataSource';

const request = (target, scopedVars = {}) => ({ targets: [target], scopedVars, range: getDefaultTimeRange() });

async function filterSent(values, variables, scopedVars?) {
  const { dataSource, sent } = setUpDataSource({ variables });
  const query = { refId: 'A', queryType: 'sessions', filters: [{ field: 'key', values }] };
  await lastValueFrom(dataSource.query(request(query, scopedVars)));
  return sent[0].filters[0].values;
}

test.each([
  ['one value', 'a', ['a']],
  ['several values', ['a', 'b'], ['a', 'b']],
  ['a value with a comma', ['a,b'], ['a,b']],
  ['values that look like Grafana’s own joining', ['{a,b}', '"c"'], ['{a,b}', '"c"']],
  ['leading zeros', '007', ['007']],
  ['All', '$__all', ['$__all']],
  ['no value, which must not mean all', [], ['']],
])('a variable with %s reaches the backend whole', async (_, key, expected) => {
  expect(await filterSent(['$key'], { key })).toEqual(expected);
});

test('variables inside a text give each combination', async () => {
  expect(await filterSent(['${site}-$n', 'x'], { site: ['a', 'b'], n: ['1', '2'] })).toEqual([
    'a-1',
    'a-2',
    'b-1',
    'b-2',
    'x',
  ]);
});

test('a repeated panel uses its own value', async () => {
  expect(await filterSent(['$key'], { key: ['a', 'b'] }, { key: { value: 'b' } })).toEqual(['b']);
});

test('a variable query needs no refId, and follows the variables before it', async () => {
  const { dataSource, sent } = setUpDataSource({ variables: { solution: ['x', 'y'] }, lists: { streams: ['usage'] } });

  const { data } = await lastValueFrom(
    dataSource.variables.query(request({ list: 'streams', solutions: ['$solution'] }))
  );

  expect(sent).toMatchObject([{ queryType: 'variable', list: 'streams', solutions: ['x', 'y'] }]);
  expect(data[0].fields[1]).toMatchObject({ name: 'value', values: ['usage'] });
});

test.each([undefined, { actions: ['delete'] }])('an annotation with the target %j is run', (target) => {
  const { dataSource } = setUpDataSource();

  expect(dataSource.annotations.prepareQuery({ target })).toEqual({
    refId: 'Anno',
    queryType: 'annotations',
    ...target,
  });
});
