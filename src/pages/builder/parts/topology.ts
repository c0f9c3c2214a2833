import { createElement } from 'react';

import { isObject } from '../../../data/json';
import { listOf, type Settings, settingsOf, valueAt } from '../definition/values';
import {
  choice,
  choices,
  ExpressionControl,
  FieldControl,
  FieldsControl,
  labelled,
  StreamControl,
  toggle,
} from '../forms/controls';
import type { ControlProps, Form } from '../forms/form';
import { listSetting } from '../forms/rows';

import { DESCRIPTION, enabling, NAME, number, text } from './common';

/** No level can be called this. */
const EVERY_LEVEL = '*';

const UPDATES: Record<'replace' | 'merge', [label: string, description: string]> = {
  replace: ['Replaces its leaf', 'The leaf is its newest result'],
  merge: ['Merges into its leaf', 'For one metric a row: each field keeps its newest value'],
};

const hasKey = ({ key }: Settings): boolean => key !== undefined;
const hasStream = (level: Settings): boolean => hasKey(level) && level.stream !== undefined;

function levelNames({ levels }: Settings): string[] {
  return listOf(levels).flatMap((level) => listOf(settingsOf(level).name).map(String));
}

const LimitChoice = choice((_, topology) => [
  { value: EVERY_LEVEL, label: 'Each level with a stream' },
  ...levelNames(topology),
]);

/** `limitResult` is true, or `{ level, keys }`. */
function LimitControl({ value, onChange, ...props }: ControlProps): ReturnType<typeof createElement> {
  return createElement(LimitChoice, {
    ...props,
    value: value === true ? EVERY_LEVEL : settingsOf(value).level,
    onChange: (level) => onChange(level && (level === EVERY_LEVEL || { ...settingsOf(value), level })),
  });
}

const LEVELS = listSetting({
  key: 'levels',
  label: 'Levels',
  noun: 'level',
  required: true,
  ordered: true,
  renamable: true,
  settings: [
    NAME,
    { key: 'key', label: 'Key', Control: FieldsControl, placeholder: 'None: one root' },
    { key: 'label', label: 'Label', Control: FieldControl, placeholder: 'The key', when: hasKey },
    { key: 'stream', label: 'Own stream', Control: StreamControl, placeholder: 'None', when: hasKey },
    { key: 'ownKey', label: 'Key in that stream', Control: FieldsControl, placeholder: 'The same', when: hasStream },
    { key: 'parent', label: 'Parent on this level', Control: FieldsControl, placeholder: 'None', when: hasStream },
    {
      key: 'removeWhen',
      label: 'Remove when',
      Control: ExpressionControl,
      placeholder: 'Never',
      layout: 'wide',
      when: hasKey,
    },
  ],
});

const MERGE = enabling('merge', [
  listSetting({
    key: 'merge.remotes',
    label: 'Back ends',
    noun: 'back end',
    settings: [
      NAME,
      text('url', 'Address', { placeholder: 'This engine' }),
      text('secret', 'Secret with its token', { required: true, when: ({ url }) => url !== undefined }),
      text('solution', 'Solution', { placeholder: 'The same name' }),
      text('topology', 'Topology', { placeholder: 'The same name' }),
    ],
  }),
  { key: 'merge.stream', label: 'Stream of back ends', Control: StreamControl, placeholder: 'None' },
  { key: 'merge.levels', label: 'Levels to ask for', Control: choices((_, topology) => levelNames(topology)) },
  text('merge.interval', 'Ask every', { placeholder: '30s' }),
  text('merge.timeout', 'Timeout', { placeholder: '10s' }),
  { key: 'merge.mergeResult', label: 'Merge result', Control: toggle(true), help: 'Or each back end keeps its rows.' },
  { key: 'merge.allowPartial', label: 'Allow partial', Control: toggle(), help: 'Totals that lack a silent back end.' },
  { key: 'merge.limitResult', label: 'Limit result', Control: LimitControl, placeholder: 'Keep all keys' },
  {
    key: 'merge.limitResult.keys',
    label: 'Keys to keep',
    Control: choices(() => []),
    placeholder: "Those of the level's stream",
    when: (topology) => isObject(valueAt(topology, 'merge.limitResult')),
  },
]);

export const TOPOLOGY_FORM: Form = [
  {
    settings: [
      NAME,
      DESCRIPTION,
      { key: 'stream', label: 'Stream', Control: StreamControl, help: 'Each of its results updates one leaf.' },
      text('staleAfter', 'Stale after', { placeholder: 'Never', help: 'A leaf silent for so long loses its values.' }),
      {
        key: 'update',
        label: 'A result',
        Control: choice(labelled(UPDATES)),
        placeholder: UPDATES.replace[0],
        when: ({ stream }) => stream !== undefined,
      },
    ],
  },
  { title: 'Levels', help: 'From the leaves up to the top. A key is the fields that name a node.', settings: [LEVELS] },
  {
    title: 'Prometheus',
    folded: true,
    settings: [
      {
        key: 'expose',
        label: 'Levels to expose',
        Control: choices((_, topology) => levelNames(topology)),
        placeholder: 'None',
        layout: 'wide',
        help: 'A scrape of the solution gets a series for each of their nodes and KPIs.',
      },
    ],
  },
  {
    title: 'History',
    folded: true,
    settings: [
      text('history.interval', 'Interval', { placeholder: '1m' }),
      text('history.retention', 'Keep samples for', {
        placeholder: '7d',
        help: 'If you set it, hours and days are kept longer only where you set those too.',
      }),
      text('history.hourly', 'Keep hours for', { placeholder: '90d' }),
      text('history.daily', 'Keep days for', { placeholder: '800d' }),
      number('history.maxNodes', 'Most nodes', { placeholder: '500', help: 'Whole levels, from the top.' }),
    ],
  },
  {
    title: 'Merge',
    help: 'Combines the leaves of other engines. Only an Admin can change it.',
    folded: true,
    settings: MERGE,
  },
];

export function freshTopology(stream: string | undefined): Settings {
  return {
    ...(stream !== undefined && { stream }),
    levels: [{ name: 'leaf' }, { name: 'all' }],
    kpis: [{ name: 'leaves', op: 'count' }],
  };
}
