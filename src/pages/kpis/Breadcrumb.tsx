import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Icon, useStyles2 } from '@grafana/ui';
import { type ReactElement, useEffect, useRef } from 'react';

import type { PlacedNode } from '../../../engine/model/api/topologies';
import type { TopologyRef } from '../../data/topologies';
import { shorten } from '../../format/values';

import { NodeLink } from './NodeLink';

export function Breadcrumb({ topology, node }: { topology: TopologyRef; node: PlacedNode | null }): ReactElement {
  const trail = useRef<HTMLElement>(null);
  // The link that led here is gone, and the keyboard would have to start again at the top of the page.
  useEffect(() => {
    if (document.activeElement === document.body) {
      trail.current?.focus({ preventScroll: true });
    }
  }, [node?.level, node?.id]);

  return (
    <nav ref={trail} tabIndex={-1} aria-label="Path of the node" className={useStyles2(getStyle)}>
      <ol>
        <li>
          <NodeLink topology={topology} />
        </li>
        {node?.path.map((above, depth) => (
          <li key={`${above.level}/${above.id}`}>
            <Icon name="angle-right" aria-hidden />
            <NodeLink topology={topology} node={above} path={node.path.slice(0, depth)} />
          </li>
        ))}
        {node && (
          <li aria-current="location">
            <Icon name="angle-right" aria-hidden />
            <strong>{shorten(node.label)}</strong>
          </li>
        )}
      </ol>
    </nav>
  );
}

function getStyle({ spacing }: GrafanaTheme2): string {
  return css({
    '&:focus': { outline: 'none', boxShadow: 'none' },
    'ol, li': { display: 'flex', alignItems: 'center', gap: spacing(0.5), overflowWrap: 'anywhere' },
    ol: { flexWrap: 'wrap' },
  });
}
