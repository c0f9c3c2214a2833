import { Icon, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { ResultPage } from '../../../engine/model/api/results';
import { ExactLink } from '../../components/exactLinks';
import { parseGroup, stringifyGroup } from '../../components/filters/group';
import { Notice } from '../../components/Notice';
import type { ResultFilter } from '../../data/results';
import { useAggregators } from '../../data/sessions';
import { counted } from '../../format/numbers';
import { href, paths } from '../../navigation/paths';
import { aggregatorName, refOf } from '../sessions/aggregators';

/** The sessions that would add to the results shown, with a link to those of each aggregator. */
export function StillOpen({ filter, page }: { filter: ResultFilter; page: ResultPage }): ReactElement | null {
  const aggregators = useAggregators(filter.solution).data;
  const { openSessions, openSessionsBy } = page;
  if (!openSessions) {
    return null;
  }
  const links = openSessionsBy.map((open) => {
    const name = aggregatorName(open);
    // An aggregator further up may be grouped by other fields.
    const groupBy = aggregators?.find((one) => aggregatorName(one) === name)?.groupBy ?? [];
    const fields = Object.entries(parseGroup(filter.group)).filter(([field]) => groupBy.includes(field));
    const group = stringifyGroup(Object.fromEntries(fields));
    return (
      <ExactLink key={name} href={href(paths.solution(filter.solution, 'inspect', { ...refOf(open), group }))}>
        {`View ${counted(open.sessions, 'open session')} of ${name}`}
      </ExactLink>
    );
  });
  return (
    <Notice
      severity="warning"
      title={`${counted(openSessions, 'session')} of these periods ${openSessions === 1 ? 'is' : 'are'} still open`}
    >
      <Stack wrap="wrap">
        <span>The events in open sessions are not in these results yet.</span>
        {links}
      </Stack>
    </Notice>
  );
}

interface CaveatProps {
  id: string;
  page: ResultPage;
  /** The count of sessions takes no notice of a search. */
  isSearch: boolean;
}

/** For beside the export buttons: a file cannot say this itself. */
export function ExportCaveat({ id, page: { openSessions }, isSearch }: CaveatProps): ReactElement | null {
  return openSessions === 0 ? null : (
    <Text id={id} color="warning">
      <Icon name="exclamation-triangle" aria-hidden />{' '}
      {openSessions === null || isSearch
        ? 'Sessions may still be open'
        : `Without ${counted(openSessions, 'open session')}`}
    </Text>
  );
}
