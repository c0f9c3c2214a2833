import { InlineFieldRow } from '@grafana/ui';
import type { ReactElement } from 'react';

import { Amount, Choice, Name, Names, optionsOf } from '../controls';
import { listOf } from '../offers';

import type { FormProps } from './FormProps';
import { ParentControls } from './ParentControls';
import { DisplayRow, SelectionRow, StepReducer } from './seriesRows';
import { SolutionName, clearedBy } from './sourceRows';

const MODE_OPTIONS = optionsOf({
  current: ['Current value', 'For alert rules and stats'],
  history: ['History', 'Over the time range, above the leaves'],
  table: ['Table', 'A row for each node'],
});

const OF_LEVEL = ['parents', 'parentLevel', 'keys'] as const;
const OF_TOPOLOGY = ['level', 'kpis', ...OF_LEVEL] as const;
const OF_SOLUTION = ['topology', ...OF_TOPOLOGY] as const;

export function KpisForm(props: FormProps<'kpis'>): ReactElement {
  const { settings, change, offer } = props;
  const { topology, level, parents, parentLevel } = settings;
  const solutions = listOf(settings.solution);
  return (
    <>
      <InlineFieldRow>
        <SolutionName {...props} dependents={OF_SOLUTION} />
        <Name
          label="Topology"
          options={offer('topologies', { solutions })}
          value={topology}
          onChange={(chosen) => change({ topology: chosen, ...clearedBy(chosen, OF_TOPOLOGY) })}
        />
        <Name
          label="Level"
          placeholder="The top level"
          options={offer('levels', { solutions, topology })}
          value={level}
          onChange={(chosen) => change({ level: chosen, ...clearedBy(chosen, OF_LEVEL) })}
        />
      </InlineFieldRow>
      <InlineFieldRow>
        <ParentControls {...props} scope={{ solutions, topology, level }} />
        <Names
          label="Nodes"
          options={offer('nodes', { solutions, topology, level, parents, parentLevel })}
          value={settings.keys}
          onChange={(keys) => change({ keys })}
        />
      </InlineFieldRow>
      <InlineFieldRow>
        <Names
          label="KPIs"
          options={offer('kpis', { solutions, topology })}
          value={settings.kpis}
          onChange={(kpis) => change({ kpis })}
        />
        <Choice label="Show" options={MODE_OPTIONS} value={settings.mode} onChange={(mode) => change({ mode })} />
        {settings.mode === 'history' && <StepReducer {...props} automatic="The average" />}
        {settings.mode === 'table' && (
          <Amount label="Rows" value={settings.limit} onChange={(limit) => change({ limit })} />
        )}
      </InlineFieldRow>
      {settings.mode !== 'table' && (
        <>
          <SelectionRow {...props} />
          <DisplayRow {...props} />
        </>
      )}
    </>
  );
}
