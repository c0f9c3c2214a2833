import { expressionSchema } from '../definition/common';
import { withFieldsRenamed } from '../field-references';

import { CONDITION } from './form';
import { kind } from './kind';

export const REQUIRE = kind({
  schema: expressionSchema.describe('Events that fail it are rejected.'),
  traits: () => ({ selects: true }),
  withInputsRenamed: withFieldsRenamed,
  label: 'Require',
  icon: 'shield',
  about: 'Rejects the events that fail a condition, to be mended and re-sent.',
  fates: ['passed', 'rejected'],
  form: [{ settings: [CONDITION] }],
  summary: (condition) => condition,
});
