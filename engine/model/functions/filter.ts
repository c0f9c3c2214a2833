import { expressionSchema } from '../definition/common';
import { withFieldsRenamed } from '../field-references';

import { CONDITION } from './form';
import { kind } from './kind';

export const FILTER = kind({
  schema: expressionSchema.describe('Events that fail it are counted and dropped.'),
  traits: () => ({ selects: true, filters: true }),
  withInputsRenamed: withFieldsRenamed,
  label: 'Filter',
  icon: 'filter',
  about: 'Drops the events that fail a condition.',
  fates: ['passed', 'filtered'],
  form: [{ settings: [CONDITION] }],
  summary: (condition) => condition,
});
