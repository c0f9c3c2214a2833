import { LinkButton } from '@grafana/ui';
import type { ReactElement } from 'react';

import type { TopologySummary } from '../../../engine/model/api/topologies';
import { Empty } from '../../components/Empty';
import { FilterChip } from '../../components/filters/FilterChip';
import { Loaded } from '../../components/Loaded';
import { Picker } from '../../components/Picker';
import { Refresh } from '../../components/Refresh';
import { SearchInput } from '../../components/SearchInput';
import { Toolbar } from '../../components/Toolbar';
import { type NodeRef, useNode, useTopologies } from '../../data/topologies';
import { href, paths } from '../../navigation/paths';
import type { TabProps } from '../solution/TabProps';

import { BackEnds } from './BackEnds';
import { Breadcrumb } from './Breadcrumb';
import { FillNotice } from './Filling';
import { KpiHistory } from './KpiHistory';
import { NodeList, type TopologyProps } from './NodeList';
import { NodeSummary } from './NodeSummary';
import { useKpisUrl } from './url';

const NO_VIEW = {
  level: undefined,
  node: undefined,
  via: undefined,
  list: undefined,
  search: undefined,
  sort: undefined,
  kpi: undefined,
};

export function KpisTab({ solution: { name: solution } }: TabProps): ReactElement {
  const query = useTopologies(solution);
  const toStreams = (
    <LinkButton variant="secondary" href={href(paths.solution(solution, 'streams'))}>
      Go to Streams
    </LinkButton>
  );
  return (
    <Loaded query={query} what="topologies">
      {(topologies) =>
        topologies.length > 0 ? (
          <Topologies solution={solution} topologies={topologies} />
        ) : (
          <Empty title="This solution has no topologies" action={toStreams}>
            A topology rolls results up through levels, such as sites and regions, into KPIs.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Topologies({ solution, topologies }: { solution: string; topologies: TopologySummary[] }): ReactElement {
  const [url, setUrl] = useKpisUrl();
  const name = url.topology ?? topologies[0]?.name;
  const summary = topologies.find((candidate) => candidate.name === name);
  return (
    <>
      <Toolbar actions={<Refresh solution={solution} />}>
        <Picker
          label="Topology"
          options={topologies.map(({ name }) => ({ label: name, value: name }))}
          value={name}
          onChange={(topology) => setUrl({ ...NO_VIEW, topology }, { push: true })}
        />
        <SearchInput label="Search all nodes" value={url.search} onChange={(search) => setUrl({ search })} />
        {url.list && <FilterChip name="level" value={url.list} onRemove={() => setUrl({ list: undefined })} />}
      </Toolbar>
      {summary ? (
        <Topology key={name} topology={{ solution, topology: summary.name }} summary={summary} />
      ) : (
        <Empty title="This solution has no such topology" />
      )}
    </>
  );
}

function Topology(props: TopologyProps): ReactElement {
  const [{ level, node = '', list, search }] = useKpisUrl();
  const filter = { level: list || undefined, search: search?.trim() || undefined };
  const isSearch = Object.values(filter).some(Boolean);
  return (
    <>
      <FillNotice topology={props.topology} />
      {isSearch && <NodeList {...props} title="Matching nodes" {...filter} />}
      {!isSearch && (level === undefined ? <Top {...props} /> : <NodeView {...props} node={{ level, id: node }} />)}
      {props.summary.merges && <BackEnds topology={props.topology} />}
    </>
  );
}

/** A single root is shown itself, since a list of one would only cost a click. */
function Top(props: TopologyProps): ReactElement {
  const top = props.summary.levels.at(-1);
  const root = useNode(props.topology, { level: top?.name ?? '', id: '' });
  return (
    <Loaded query={root} what="the top level">
      {(node) =>
        node && top?.nodes === 1 ? <NodeView {...props} node={node} /> : <NodeList {...props} title="Top level" />
      }
    </Loaded>
  );
}

function NodeView({ node: wanted, ...props }: TopologyProps & { node: NodeRef }): ReactElement {
  const { topology, summary } = props;
  const [{ via }] = useKpisUrl();
  const query = useNode(topology, wanted, via);
  return (
    <Loaded query={query} what="the node">
      {(node) => (
        <>
          <Breadcrumb topology={topology} node={node} />
          {node === null ? (
            <Empty title="There is no such node">It may have been removed, or its leaves may have moved.</Empty>
          ) : (
            <>
              <NodeSummary topology={topology} node={node} kpis={summary.kpis} />
              {node.children > 0 && <NodeList {...props} title={`Below ${node.label}`} parent={node} />}
              <KpiHistory {...props} node={node} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}
