import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { PluginPage } from '@grafana/runtime';
import { Badge, Stack, Tab, TabsBar, useStyles2 } from '@grafana/ui';
import { type ReactElement, Suspense, useMemo } from 'react';
import { Navigate, useParams } from 'react-router';

import { FieldKindsContext } from '../../components/FieldValue';
import { LoadFailure, Loading } from '../../components/Loaded';
import { useSolution } from '../../data/solutions';
import { fieldKindsOf } from '../../format/fieldKinds';
import { href, paths } from '../../navigation/paths';
import { useUrlState } from '../../navigation/useUrlState';
import { revisionOf } from '../builder/definition/revision';
import { JobNotices } from '../corrections/JobNotices';

import { TABS } from './tabs';

const PROVISIONED = 'It comes from a file, so its definition is read-only. Its sessions can still be acted on.';

export function SolutionPage(): ReactElement {
  const { solution: name = '', tab: tabId } = useParams();
  const { data: solution, error } = useSolution(name);
  const definition = useMemo(() => solution && revisionOf(solution)?.definition, [solution]);
  const fieldKinds = useMemo(() => (definition ? fieldKindsOf(definition) : new Map()), [definition]);
  const [url] = useUrlState<'stream'>();
  // Tabs that show no stream pass it on too, unless it has been removed or renamed.
  const stream = definition?.streams.every(({ name }) => name !== url.stream) ? undefined : url.stream;
  const tabsStyle = useStyles2(getTabsStyle);
  const tab = TABS.find(({ id }) => id === tabId);
  if (!tab) {
    return <Navigate to={paths.solution(name)} replace />;
  }

  return (
    <FieldKindsContext.Provider value={fieldKinds}>
      <PluginPage
        pageNav={{ text: name, url: href(paths.solution(name)) }}
        subTitle={solution?.description}
        actions={
          solution?.provisioned && <Badge color="darkgrey" icon="lock" text="Provisioned" tooltip={PROVISIONED} />
        }
      >
        <Stack direction="column" gap={2}>
          <TabsBar className={tabsStyle}>
            {TABS.map(({ id, label, icon }) => (
              <Tab
                key={id}
                label={label}
                icon={icon}
                active={id === tab.id}
                href={href(paths.solution(name, id, { stream }))}
              />
            ))}
          </TabsBar>
          {error ? (
            <LoadFailure error={error} what={name} isStale={solution !== undefined} />
          ) : (
            !solution && <Loading what={name} />
          )}
          {solution && <JobNotices solution={name} />}
          {solution && (
            <Suspense fallback={<Loading what={tab.label} />}>
              <tab.View key={name} solution={solution} />
            </Suspense>
          )}
        </Stack>
      </PluginPage>
    </FieldKindsContext.Provider>
  );
}

/** Without their icons and some padding, all the tabs fit a narrow screen. On a phone they wrap. */
function getTabsStyle({ breakpoints, spacing }: GrafanaTheme2): string {
  return css({
    [breakpoints.down('xl')]: {
      svg: { display: 'none' },
      '[role=tablist]': { flexWrap: 'wrap' },
      '[role=tab]': { paddingInline: spacing(1) },
    },
  });
}
