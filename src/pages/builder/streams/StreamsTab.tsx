import { Button, Stack } from '@grafana/ui';
import { type ReactElement, useState } from 'react';

import { Empty } from '../../../components/Empty';
import { Loaded } from '../../../components/Loaded';
import { Section } from '../../../components/Section';
import { useStreams } from '../../../data/streams';
import { useUrlState } from '../../../navigation/useUrlState';
import type { TabProps } from '../../solution/TabProps';
import { headsOf } from '../definition/fields';
import { type Revision, useCanDefine, useRevision } from '../definition/revision';
import { PartDrawer } from '../drawers/PartDrawer';
import { streamSubject, topologySubject } from '../drawers/subjects';
import { KEEP_EVENTS } from '../parts/stream';
import { RecomputeOffers } from '../recompute/RecomputeOffers';

import { MoveDialog, RemoveDialog } from './PartDialogs';
import { StreamPanel } from './StreamPanel';
import { TablesSection } from './TablesSection';
import { TopologyPanel } from './TopologyPanel';
import type { Overlay, Workbench } from './workbench';

const COUNT_EVERY_MS = 2000;

export default function StreamsTab({ solution }: TabProps): ReactElement {
  const revision = useRevision(solution);
  return revision ? (
    <Builder revision={revision} />
  ) : (
    <Empty title="This definition cannot be drawn">
      It has settings that these pages do not know, as when the engine is newer. Use the YAML tab.
    </Empty>
  );
}

function Builder({ revision }: { revision: Revision }): ReactElement {
  const { streams, topologies } = revision.definition;
  const statuses = useStreams(revision.name, COUNT_EVERY_MS);
  const canDefine = useCanDefine(revision);
  const [overlay, setOverlay] = useState<ReactElement>();
  const [url, setUrl] = useUrlState<'keep'>();

  const closeAll = (): void => {
    setOverlay(undefined);
    setUrl({ keep: undefined });
  };
  const show = (next: Overlay): void => {
    // A slow save can end after its drawer was left for another, which must stay.
    const element = next(() => setOverlay((shown) => (shown === element ? undefined : shown)));
    setOverlay(element);
  };
  const workbench: Workbench = {
    revision,
    canDefine,
    show,
    edit: (subject) => show((onClose) => <PartDrawer {...{ revision, subject, onClose }} />),
    move: (part) => show((onClose) => <MoveDialog {...{ revision, part, onClose }} />),
    remove: (part, effect) => show((onClose) => <RemoveDialog {...{ revision, part, effect, onClose }} />),
  };

  const isEmpty = streams.length === 0;
  const addStream = canDefine && (
    <Button
      variant={isEmpty ? 'primary' : 'secondary'}
      icon="plus"
      onClick={() => workbench.edit(streamSubject(revision))}
    >
      Add stream
    </Button>
  );
  const addTopology = canDefine && (
    <Button variant="secondary" icon="plus" onClick={() => workbench.edit(topologySubject(revision))}>
      Add topology
    </Button>
  );

  return (
    <Stack direction="column" gap={4}>
      <RecomputeOffers solution={revision} />
      <Section
        title="Streams"
        description="Events pass through a stream's functions in order. The counts are live, and account for every event."
        actions={addStream}
      >
        {isEmpty && (
          <Empty title="No streams yet">
            {canDefine && 'Add a stream for your events, give it a function such as Aggregate, and upload a file.'}
          </Empty>
        )}
        <Loaded query={statuses} what="counts">
          {(all) =>
            streams.map((stream) => (
              <StreamPanel
                key={stream.name}
                workbench={workbench}
                stream={stream}
                status={all.find(({ name }) => name === stream.name)}
              />
            ))
          }
        </Loaded>
      </Section>
      <TablesSection workbench={workbench} />
      <Section title="Topologies" description="Levels that roll a stream's results up into KPIs." actions={addTopology}>
        {topologies.map((topology) => (
          <TopologyPanel key={topology.name} workbench={workbench} topology={topology} />
        ))}
      </Section>
      {url.keep ? <KeepEventsDrawer revision={revision} stream={url.keep} onClose={closeAll} /> : overlay}
    </Stack>
  );
}

interface KeepProps {
  revision: Revision;
  stream: string;
  onClose: () => void;
}

/** The settings of the stream that would keep the events of `stream`, with that turned on and ready to be saved. */
function KeepEventsDrawer({ stream, onClose, ...props }: KeepProps): ReactElement | undefined {
  const [revision] = useState(props.revision);
  const heads = headsOf(revision.definition, stream);
  const head = heads.find(({ keepEvents }) => keepEvents === undefined) ?? heads[0];
  return (
    head && (
      <PartDrawer
        {...{ revision, onClose }}
        subject={streamSubject(revision, head.name)}
        proposal={{ keepEvents: head.keepEvents ?? KEEP_EVENTS }}
      />
    )
  );
}
