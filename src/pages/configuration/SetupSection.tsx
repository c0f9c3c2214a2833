import type { ReactElement } from 'react';

import { FOLDER_TITLE } from '../../alerting/rule';
import { STANDARD_RULES } from '../../alerting/standardRules';
import { Loaded } from '../../components/Loaded';
import { Section } from '../../components/Section';
import { useAppSettings } from '../../data/settings';
import { SHIPPED_DASHBOARDS, useDashboards, useImportDashboards } from '../../data/setup/dashboards';
import {
  type Connection,
  type DataSource,
  dataSourceFor,
  externalUrlOf,
  useCreateDataSource,
  useDataSources,
} from '../../data/setup/dataSource';
import { type StoredRule, useAlertRules, useCreateStandardRules } from '../../data/setup/rules';
import { withQuery } from '../../navigation/paths';

import { SetupStep } from './SetupStep';

interface StepProps {
  /** The one that leads to the app's engine. */
  source: DataSource | undefined;
}

export function SetupSection(): ReactElement | undefined {
  const settings = useAppSettings().data;
  const sources = useDataSources();
  return (
    settings && (
      <Section
        title="Finish the setup"
        description="Each button adds what is missing, and changes nothing that exists."
      >
        <Loaded query={sources} what="the data sources">
          {(all) => {
            const source = dataSourceFor(settings.jsonData, all);
            return (
              <>
                <DataSourceStep source={source} connection={settings.jsonData} />
                <DashboardsStep source={source} />
                <RulesStep source={source} />
              </>
            );
          }}
        </Loaded>
      </Section>
    )
  );
}

function DataSourceStep({ source, connection }: StepProps & { connection: Connection }): ReactElement {
  const create = useCreateDataSource();
  const url = externalUrlOf(connection);
  const engine = url === undefined ? 'the bundled engine.' : `${url}, with a Viewer token of its own.`;
  return (
    <SetupStep
      title="Data source"
      description={`Panels and alert rules use it to query ${engine}`}
      items={
        source
          ? [{ title: source.name, href: `/connections/datasources/edit/${source.uid}` }]
          : [{ title: 'A data source for this engine' }]
      }
      button="Create data source"
      onClick={() => create.mutate(connection)}
      action={create}
      failure="The data source was not created"
    />
  );
}

function DashboardsStep({ source }: StepProps): ReactElement {
  const dashboards = useDashboards();
  const add = useImportDashboards();
  return (
    <Loaded query={dashboards} what="the dashboards">
      {(existing) => (
        <SetupStep
          title="Dashboards"
          description={`They go to the folder ${FOLDER_TITLE}, and work with any Weir data source.${needOf(source)}`}
          items={SHIPPED_DASHBOARDS.map(({ uid, title }) => {
            const found = existing.find((each) => each.uid === uid);
            return {
              title: found?.title ?? title,
              href: found && withQuery(`/d/${uid}`, { 'var-datasource': source?.uid }),
            };
          })}
          button="Import dashboards"
          onClick={source && (() => add.mutate())}
          action={add}
          failure="Some dashboards were not imported"
        />
      )}
    </Loaded>
  );
}

function RulesStep({ source }: StepProps): ReactElement {
  const rules = useAlertRules();
  const create = useCreateStandardRules();
  const noteOn = ({ isPaused, data }: StoredRule): string | false =>
    data.some(({ datasourceUid }) => datasourceUid === source?.uid)
      ? isPaused === true && 'paused'
      : 'on another data source';
  return (
    <Loaded query={rules} what="the alert rules">
      {(existing) => (
        <SetupStep
          title="Alert rules"
          description={`They cover every solution, and follow your notification policies. You can edit them afterwards.${needOf(source)}`}
          items={STANDARD_RULES.map(({ uid, title }) => {
            const found = existing.find((each) => each.uid === uid);
            return found ? { title: found.title, href: `/alerting/${uid}/edit`, note: noteOn(found) } : { title };
          })}
          button="Create alert rules"
          onClick={source && (() => create.mutate(source.uid))}
          action={create}
          failure="Some rules were not created"
        />
      )}
    </Loaded>
  );
}

function needOf(source: DataSource | undefined): string {
  return source ? '' : ' Create the data source first.';
}
