import { Button, LinkButton, Menu } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { KpiDefinition, TopologyDefinition } from '../../../../engine/model/definition/topology';
import { sentence } from '../../../../engine/model/functions/form';
import { MoreMenu } from '../../../components/table/MoreMenu';
import { type Column, Table } from '../../../components/table/Table';
import { Value } from '../../../components/Value';
import { useHasRole } from '../../../data/status';
import { counted } from '../../../format/numbers';
import { href, paths } from '../../../navigation/paths';
import { FillDialog, FillNotice } from '../../kpis/Filling';
import { kpisOf, TOPOLOGIES } from '../definition/edits';
import { kpiSubject, topologySubject } from '../drawers/subjects';
import { operationText } from '../parts/operations';

import { Chain, Step } from './Chain';
import { Panel } from './Panel';
import { PartMenuItems } from './PartMenuItems';
import type { Workbench } from './workbench';

function kpiText(kpi: KpiDefinition): string {
  const { over, where, parentLevel, ignoreValues, allowValues, defaultValue, defaultIf } = kpi;
  return [
    operationText(kpi),
    over && `over each ${over}`,
    where && `where ${where}`,
    parentLevel && `against its ${parentLevel}`,
    ignoreValues.length > 0 && `ignoring ${counted(ignoreValues.length, 'value')}`,
    allowValues.length > 0 && `allowing ${counted(allowValues.length, 'value')}`,
    defaultIf && `${defaultValue} by default if ${defaultIf}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function TopologyPanel({
  workbench,
  topology,
}: {
  workbench: Workbench;
  topology: TopologyDefinition;
}): ReactElement {
  const { revision, canDefine, edit, show } = workbench;
  const canAct = useHasRole('Editor');
  const { name, description, stream, merge, levels, kpis } = topology;
  const ref = { solution: revision.name, topology: name };
  const open = (kpi?: string) => (): void => edit(kpiSubject(revision, name, kpi));

  const columns: Array<Column<KpiDefinition>> = [
    { id: 'name', header: 'KPI', cell: (kpi) => <Value value={kpi.name} /> },
    { id: 'definition', header: 'Definition', cell: (kpi) => <Value value={kpiText(kpi)} width={400} /> },
    {
      id: 'actions',
      header: 'Actions',
      narrow: true,
      sticky: true,
      cell: (kpi) =>
        canDefine ? (
          <MoreMenu of={`KPI ${kpi.name}`}>
            <Menu.Item label="Edit" icon="pen" onClick={open(kpi.name)} />
            {kpis.length > 1 && (
              <PartMenuItems
                workbench={workbench}
                part={{ list: kpisOf(name), name: kpi.name }}
                effect="No node has a value for it any more."
              />
            )}
          </MoreMenu>
        ) : (
          <Button size="sm" variant="secondary" aria-label={`View KPI ${kpi.name}`} onClick={open(kpi.name)}>
            View
          </Button>
        ),
    },
  ];

  const actions = (
    <>
      <LinkButton
        size="sm"
        variant="secondary"
        icon="sitemap"
        href={href(paths.solution(revision.name, 'kpis', { topology: name }))}
      >
        View KPIs
      </LinkButton>
      {canDefine && (
        <Button size="sm" variant="secondary" icon="plus" onClick={open()}>
          Add KPI
        </Button>
      )}
      <Button size="sm" variant="secondary" icon="cog" onClick={() => edit(topologySubject(revision, name))}>
        Settings
      </Button>
      {canAct && (
        <MoreMenu of={`topology ${name}`}>
          <Menu.Item
            label="Fill from what is kept"
            icon="history"
            onClick={() => show((onClose) => <FillDialog topology={ref} onClose={onClose} />)}
          />
          {canDefine && (
            <PartMenuItems
              workbench={workbench}
              part={{ list: TOPOLOGIES, name }}
              effect="Its KPIs are no longer computed. Its streams and their results stay."
            />
          )}
        </MoreMenu>
      )}
    </>
  );

  return (
    <Panel title={name} description={description} actions={actions}>
      <FillNotice topology={ref} />
      <Chain label={`Levels of ${name}`}>
        <Step
          isEnd
          icon="signin"
          title="Input"
          summary={sentence(stream && `the results of ${stream}`, merge && 'merged from back ends')}
        />
        {levels.map(({ name, key }) => (
          <Step
            key={name}
            icon="layer-group"
            title={name}
            summary={key ? `One for each ${key.join(' and ')}` : 'A single root'}
          />
        ))}
      </Chain>
      <Table label={`KPIs of ${name}`} columns={columns} rows={kpis} rowId={(kpi) => kpi.name} />
    </Panel>
  );
}
