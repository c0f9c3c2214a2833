import {
  type FunctionDefinition,
  type FunctionKind,
  type FunctionSettings,
  kindOf,
} from '../../../../engine/model/definition/functions';
import {
  choice,
  choices,
  ExpressionControl,
  FieldControl,
  FieldsControl,
  ScriptControl,
  toggle,
} from '../forms/controls';
import type { Form } from '../forms/form';
import { namedSetting } from '../forms/rows';

import { AGGREGATE } from './aggregate';
import { COLLECTION, NAME, text } from './common';
import { byFields, type Kind, RESULT_FIELDS, sentence } from './kind';
import { WINDOW } from './window';

const FIRST_SCRIPT = `function onEvent(event, session) {
  session.data.events = (session.data.events ?? 0) + 1;
  session.setTimeout(60 * 1000);
}

function onTimeout(session) {
  session.flush({ events: session.data.events });
}
`;

const EXPRESSION_HELP = 'Compare with == != < <= > >=, and join with && or ||. Text goes in double quotes.';

function conditionForm(key: string): Form {
  const condition = { key, label: 'Condition', Control: ExpressionControl, placeholder: 'Such as amount > 0' };
  return [{ settings: [NAME, { ...condition, help: EXPRESSION_HELP, required: true, layout: 'wide' }] }];
}

const ColumnsControl = choices(({ tables }, { table }) => tables.find(({ name }) => name === table)?.columns ?? []);

/** In the order of the menu. */
export const KINDS: { [Name in FunctionKind]: Kind<FunctionSettings[Name]> } = {
  aggregate: AGGREGATE,
  window: WINDOW,
  filter: {
    label: 'Filter',
    icon: 'filter',
    about: 'Drops the events that fail a condition.',
    fates: ['passed', 'filtered'],
    form: conditionForm('filter'),
    fresh: () => undefined,
    summary: (condition) => condition,
  },
  require: {
    label: 'Require',
    icon: 'shield',
    about: 'Rejects the events that fail a condition, to be mended and re-sent.',
    fates: ['passed', 'rejected'],
    form: conditionForm('require'),
    fresh: () => undefined,
    summary: (condition) => condition,
  },
  map: {
    label: 'Map',
    icon: 'exchange-alt',
    about: 'Computes, sets or removes fields.',
    fates: ['passed', 'rejected'],
    form: [
      { settings: [NAME] },
      {
        title: 'Fields',
        help: 'They are set in order, and each can use those above it.',
        settings: [
          namedSetting({
            key: 'map',
            label: 'A field',
            noun: 'field',
            required: true,
            ordered: true,
            toRow: (expression) => (expression === null ? { remove: true } : { expression }),
            toItem: ({ expression }) => expression ?? null,
            settings: [
              { key: 'name', label: 'Field', Control: FieldControl, placeholder: 'Type a name', required: true },
              { key: 'remove', label: 'Remove it', Control: toggle() },
              {
                key: 'expression',
                label: 'Value',
                Control: ExpressionControl,
                placeholder: 'Such as units * price',
                layout: 'wide',
                required: true,
                when: ({ remove }) => !remove,
              },
            ],
          }),
        ],
      },
    ],
    fresh: () => undefined,
    summary: (map) =>
      Object.entries(map)
        .map(([field, expression]) => (expression === null ? `no ${field}` : `${field} = ${expression}`))
        .join(', '),
    outputs: (map, fields) => [...fields, ...Object.keys(map)].filter((field) => map[field] !== null),
  },
  lookup: {
    label: 'Lookup',
    icon: 'book',
    about: 'Adds fields from a reference table, such as prices.',
    fates: ['passed', 'rejected'],
    form: [
      { settings: [NAME] },
      {
        at: 'lookup',
        settings: [
          {
            key: 'table',
            label: 'Table',
            Control: choice(({ tables }) => tables.map(({ name }) => name), { open: true }),
            help: 'Upload one under Reference tables.',
            required: true,
          },
          {
            key: 'by',
            label: 'Match on',
            Control: ColumnsControl,
            help: 'Equal in the event and the row.',
            required: true,
          },
          { key: 'fields', label: 'Fields to add', Control: ColumnsControl, required: true },
          {
            key: 'optional',
            label: 'Optional',
            Control: toggle(),
            help: 'An event with no row passes on, and is not rejected.',
          },
        ],
      },
    ],
    fresh: () => ({}),
    summary: ({ table, by, fields }) => `${fields.join(', ')} from ${table}, ${byFields(by)}`,
    outputs: (lookup, fields) => [...fields, ...lookup.fields],
  },
  deduplicate: {
    label: 'Deduplicate',
    icon: 'copy',
    about: 'Drops an event that has been seen before.',
    fates: ['passed', 'duplicate'],
    form: [
      { settings: [NAME] },
      {
        at: 'deduplicate',
        settings: [
          { key: 'by', label: 'Identified by', Control: FieldsControl, placeholder: 'The whole event' },
          text('within', 'Remember for', { placeholder: '1d', help: 'From when it was last seen.' }),
        ],
      },
    ],
    fresh: () => ({}),
    summary: ({ by, within }) => sentence(byFields(by), `within ${within}`),
  },
  script: {
    label: 'Script',
    icon: 'brackets-curly',
    about: 'Runs your JavaScript on a session for each group.',
    fates: ['open', 'released', 'rejected'],
    adminOnly: true,
    form: [
      { settings: [NAME] },
      {
        at: 'script',
        settings: [
          { key: 'groupBy', label: 'Group by', Control: FieldsControl, placeholder: 'One group' },
          COLLECTION,
          {
            key: 'code',
            label: 'Code',
            Control: ScriptControl,
            help: 'A session has key, data, meta, push(record, { time }), flush(record), discard(), setTimeout(ms or date) and clearTimeout().',
            required: true,
            layout: 'wide',
          },
        ],
      },
    ],
    fresh: () => ({ code: FIRST_SCRIPT }),
    summary: ({ groupBy }) => sentence(byFields(groupBy)),
    outputs: ({ groupBy }) => [...groupBy, ...RESULT_FIELDS],
  },
};

/** A function's kind, with the settings that go with it. */
export function describe(definition: FunctionDefinition): { kind: Kind<unknown>; settings: unknown } {
  const name = kindOf(definition);
  return { kind: KINDS[name] as Kind<unknown>, settings: definition[name] };
}
