import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Stack, Text, TextLink, useStyles2 } from '@grafana/ui';
import type { ReactElement, ReactNode } from 'react';

import {
  describeBlock,
  describeHolding,
  describeLoss,
  describeRename,
  describeTableChange,
  type EditPlan,
  type Rename,
} from '../../../../engine/model/api/edits';
import { sentence } from '../../../../engine/model/functions/form';
import { paths } from '../../../navigation/paths';
import { refOf } from '../../sessions/aggregators';

import { MovedAddresses } from './MovedAddresses';

const MERGED_BY_NAME = 'Dashboards, alert rules and the engines of a merge';

/** Who knows each kind of part by its name, from outside the definition. */
const OUTSIDE_READERS: Record<Rename['kind'], string> = {
  stream: "Dashboards and alert rules need a stream's new name.",
  function: "Dashboards and alert rules need a function's new name.",
  value: "Scripts, lookups, dashboards and the receivers of outputs need a value's new name.",
  topology: `${MERGED_BY_NAME} need the new name.`,
  level: `${MERGED_BY_NAME} need the new name.`,
  kpi: `${MERGED_BY_NAME} need the new name.`,
};

/** The label of the button that accepts a plan, such as "Flush and save". */
export function confirmationOf(plan: EditPlan | undefined, verb: string): string {
  const replaced = plan?.tables?.filter(({ replaces }) => replaces > 0).length ?? 0;
  const first = sentence(
    Boolean(plan?.blockedBy.length) && 'flush',
    Boolean(plan?.loses.length) && 'delete data',
    replaced > 0 && (replaced > 1 ? 'replace tables' : 'replace the table')
  );
  return first ? `${first} and ${verb}` : sentence(verb);
}

/** What an edit would lose, flush, rename, replace and keep, by the engine's count. */
export function PlanView({ solution, plan }: { solution: string; plan: EditPlan }): ReactElement {
  const { loses, blockedBy, renames, keeps, tables = [] } = plan;
  const streams = renames.filter(({ kind }) => kind === 'stream');
  return (
    <Stack direction="column" gap={1.5}>
      <Items
        title="Deleted for good"
        color="error"
        items={loses.map(describeLoss)}
        note="What they gain before you confirm is deleted too. Rolling back does not bring it back."
      />
      <Items
        title="Flushed first"
        color="warning"
        items={blockedBy.map((blocking, index) => (
          <TextLink key={index} href={paths.solution(solution, 'inspect', refOf(blocking))}>
            {describeBlock(blocking)}
          </TextLink>
        ))}
        note="They are released with the change, even if their period has not ended. This cannot be undone."
      />
      <Items
        title="Renamed"
        items={renames.map((rename) => sentence(describeRename(rename)))}
        note={[...new Set(renames.map(({ kind }) => OUTSIDE_READERS[kind]))].join(' ')}
      />
      {streams.length > 0 && <MovedAddresses solution={solution} streams={streams} />}
      <Items
        title="Tables"
        items={tables.map(describeTableChange)}
        note={
          tables.some(({ replaces }) => replaces > 0) ? 'Rolling back does not bring earlier rows back.' : undefined
        }
      />
      <Items
        title="Take a look"
        color="warning"
        items={tables.flatMap(({ name, warnings }) => warnings.map((warning) => `In ${name}: ${warning}`))}
      />
      <Items title="Kept" items={keeps.map(describeHolding)} />
    </Stack>
  );
}

interface ItemsProps {
  title: string;
  color?: 'error' | 'warning';
  items: readonly ReactNode[];
  note?: string;
}

function Items({ title, color, items, note }: ItemsProps): ReactElement | null {
  const list = useStyles2(getListStyle);
  return items.length === 0 ? null : (
    <div>
      <Text element="p" weight="medium" color={color}>
        {title}
      </Text>
      <ul aria-label={title} className={list}>
        {items.map((item, index) => (
          <li key={index}>{item}</li>
        ))}
      </ul>
      {note && (
        <Text element="p" variant="bodySmall" color="secondary">
          {note}
        </Text>
      )}
    </div>
  );
}

function getListStyle({ spacing }: GrafanaTheme2): string {
  return css({ margin: spacing(0.25, 0), paddingLeft: spacing(2.5), overflowWrap: 'anywhere' });
}
