import { type ReactElement, useState } from 'react';

import type { StreamStatus } from '../../../engine/model/api/solutions';
import { Empty } from '../../components/Empty';
import { Picker } from '../../components/Picker';
import { Refresh } from '../../components/Refresh';
import { Toolbar } from '../../components/Toolbar';
import { WithStreams } from '../../components/WithStreams';
import { formatCount } from '../../format/numbers';
import { useUrlState } from '../../navigation/useUrlState';
import type { TabProps } from '../solution/TabProps';

import { RejectedList } from './RejectedList';

export function RejectedTab({ solution: { name: solution } }: TabProps): ReactElement {
  return (
    <WithStreams solution={solution}>{(streams) => <ByStream solution={solution} streams={streams} />}</WithStreams>
  );
}

function ByStream({
  solution,
  streams,
}: {
  solution: string;
  streams: [StreamStatus, ...StreamStatus[]];
}): ReactElement {
  // Chosen once, so that the view does not move to another stream under the user's hand.
  const [initial] = useState(() => (streams.find(({ rejectedWaiting }) => rejectedWaiting) ?? streams[0]).name);
  const [{ stream = initial }, setUrl] = useUrlState<'stream'>();
  const options = streams.map(({ name, rejectedWaiting }) => ({
    value: name,
    label: rejectedWaiting ? `${name} (${formatCount(rejectedWaiting)})` : name,
  }));

  return (
    <>
      <Toolbar actions={<Refresh solution={solution} />}>
        <Picker
          label="Stream"
          options={options}
          value={stream}
          onChange={(stream) => setUrl({ stream }, { push: true })}
        />
      </Toolbar>
      {streams.some(({ name }) => name === stream) ? (
        <RejectedList key={stream} solution={solution} stream={stream} />
      ) : (
        <Empty title="This solution has no such stream" />
      )}
    </>
  );
}
