import { Badge, Stack, Text } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { TopologyNode } from '../../../engine/model/api/topologies';
import type { TopologyRef } from '../../data/topologies';
import { formatCount } from '../../format/numbers';
import { shorten } from '../../format/values';

import { NodeLink } from './NodeLink';

const CAUTION = "Its values are its whole, whichever parent you came by, so a parent's rows may not add up.";

/** Marks a node that has several parents. */
export function SharedBadge({ node: { sharedBy } }: { node: TopologyNode }): ReactElement | null {
  if (!sharedBy) {
    return null;
  }
  const { total, parents } = sharedBy;
  const names = parents.map(({ label }) => shorten(label)).join(', ') + (total > parents.length ? ' and more' : '');
  return <Badge color="blue" text={`Shared by ${formatCount(total)}`} tooltip={`Under ${names}. ${CAUTION}`} />;
}

/** Links to the parents that the node's path does not pass. */
export function OtherParents({ topology, node }: { topology: TopologyRef; node: TopologyNode }): ReactElement | null {
  if (!node.sharedBy) {
    return null;
  }
  const taken = node.path.at(-1);
  const others = node.sharedBy.parents.filter(({ level, id }) => level !== taken?.level || id !== taken.id);
  const unlisted = node.sharedBy.total - 1 - others.length;
  return (
    <Stack alignItems="center" wrap="wrap" role="group" aria-label="Other parents">
      <SharedBadge node={node} />
      <Text color="secondary">Also under</Text>
      {others.map((parent) => (
        <NodeLink key={`${parent.level}/${parent.id}`} topology={topology} node={parent} />
      ))}
      {unlisted > 0 && <Text color="secondary">and {formatCount(unlisted)} more</Text>}
    </Stack>
  );
}
