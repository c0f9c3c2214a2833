import { edited, retyped } from '../../engine/model/query/editing';
import { querySchema } from '../../engine/model/query/request';

import { QUERY_TEXTS } from './queryTexts';

const examples = Object.entries(QUERY_TEXTS).flatMap(([queryType, text]) =>
  Object.entries(text.examples).map(([title, patch]) => ({ queryType, title, patch }))
);

test.each(examples)('the example "$title" is a valid query with all of its settings', ({ queryType, patch }) => {
  const query = edited(retyped({ queryType, solution: 'a', stream: 'b', topology: 'c' }, queryType), patch);

  const parsed = querySchema.parse(query);
  expect(Object.keys(patch).map((name) => parsed[name])).toEqual(Object.values(patch));
});
