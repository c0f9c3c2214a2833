import { Alert, Button, Checkbox, Field, Input, Stack, Text, TextLink } from '@grafana/ui';
import { type ReactElement, useId, useState } from 'react';

import { ChangedFile } from '../../../../engine/formats/sending/plan';
import type { StreamDefinition } from '../../../../engine/model/definition/stream';
import { Dialog } from '../../../components/Dialog';
import { ErrorAlert } from '../../../components/ErrorAlert';
import { FileButton } from '../../../components/FileButton';
import { Notice } from '../../../components/Notice';
import { ProgressBar } from '../../../components/ProgressBar';
import { randomKey, UnknownOutcome } from '../../../data/Action';
import { DATA_FILES } from '../../../data/files';
import { counted, formatCount } from '../../../format/numbers';
import { shorten } from '../../../format/values';
import { paths } from '../../../navigation/paths';
import { keepSample, useSampleFile } from '../trial/sample';

import { Rejections } from './Rejections';
import type { Outcome } from './upload';
import { useUpload } from './useUpload';

interface Props {
  solution: string;
  stream: StreamDefinition;
  onRecompute: () => void;
  onClose: () => void;
}

const UNFINISHED = 'The upload did not finish';

/** There is nothing for the user to check, since the engine knows how much of the file it has. */
const LAST_PART_UNKNOWN = new Error('It is not known whether its last part arrived.');

export function UploadDialog({ solution, stream, onRecompute, onClose }: Props): ReactElement {
  const file = useSampleFile(solution, stream.name)?.file;
  const [backfill, setBackfill] = useState(true);
  const [again, setAgain] = useState(false);
  const [fromLine, setFromLine] = useState<number>();
  const fromLineId = useId();
  // One for each file that is chosen, so that a file which counts anew can be resumed too.
  const [round, setRound] = useState(randomKey);
  const { mutation, progress, isStopping, stop } = useUpload(solution);
  const { data: outcome, error, isPending } = mutation;
  const title = `Upload a file to ${stream.name}`;

  if (outcome || isPending) {
    return (
      <Dialog
        title={title}
        confirm={outcome ? 'Done' : 'Stop'}
        disabled={!outcome && isStopping}
        cancellable={false}
        onConfirm={outcome ? onClose : stop}
        onDismiss={outcome ? onClose : stop}
      >
        {outcome ? (
          <OutcomeView {...{ solution, stream, outcome, onRecompute }} />
        ) : (
          progress && <ProgressBar label={isStopping ? 'Stopping' : progress.phase} share={progress.share} />
        )}
        <ErrorAlert title={UNFINISHED} error={error} />
      </Dialog>
    );
  }

  const isPartial = error !== null && progress?.phase !== 'Checking';
  const choose = (chosen: File): void => {
    keepSample(solution, stream.name, chosen);
    setRound(randomKey());
    setFromLine(undefined);
    mutation.reset();
  };
  return (
    <Dialog
      title={title}
      confirm={isPartial ? 'Resume' : 'Upload'}
      disabled={!file}
      onConfirm={() =>
        file && mutation.mutate({ solution, stream, file, backfill, fromLine, round: again ? round : '' })
      }
      onDismiss={onClose}
    >
      <Stack alignItems="center">
        <FileButton accept={DATA_FILES} onFile={choose}>
          {file ? 'Choose another file' : 'Choose a file'}
        </FileButton>
        {file ? (
          <strong>{shorten(file.name)}</strong>
        ) : (
          <Text color="secondary">CSV, JSON, NDJSON, gzip, Parquet or xlsx.</Text>
        )}
      </Stack>
      {stream.time.field === undefined &&
        stream.functions.some(({ aggregate, window }) => aggregate?.period ?? window?.type === 'time') && (
          <Alert severity="warning" title="This stream has no time field" bottomSpacing={0}>
            Every row will count in the period of now. If the rows have times, choose that field in its Settings first.
          </Alert>
        )}
      <Stack direction="column" alignItems="flex-start" gap={2}>
        <Checkbox
          label="Send as a backfill"
          description="Past periods wait until the whole file is in, and then give their results at once."
          value={backfill}
          disabled={isPartial}
          onChange={() => setBackfill(!backfill)}
        />
        <Checkbox
          label="Count it again"
          description="Otherwise, what this stream has had of the file is skipped, and only rows added since are sent."
          value={again}
          disabled={isPartial}
          onChange={() => setAgain(!again)}
        />
        {again && !isPartial && (
          <Notice severity="warning" title="Rows that were sent before will count twice">
            <RecomputeInstead {...{ stream, onRecompute }} />
          </Notice>
        )}
        {(error instanceof ChangedFile || fromLine !== undefined) && (
          <Field label="Send from line" description="The lines above it are taken as sent, as they were then." noMargin>
            <Input
              id={fromLineId}
              type="number"
              min={1}
              width={20}
              value={fromLine ?? ''}
              disabled={isPartial}
              onChange={({ currentTarget }) => setFromLine(currentTarget.valueAsNumber || undefined)}
            />
          </Field>
        )}
      </Stack>
      <ErrorAlert
        title={isPartial ? UNFINISHED : 'Nothing was sent'}
        error={error instanceof UnknownOutcome ? LAST_PART_UNKNOWN : error}
      >
        {isPartial && <div>Resume sends the rest, and counts nothing twice.</div>}
        {error instanceof ChangedFile && (
          <div>
            {error.nextLine !== undefined && `Its new rows begin on line ${error.nextLine}. `}If it is another file,
            choose Count it again. A rejected row is mended among the rejected events.
          </div>
        )}
      </ErrorAlert>
    </Dialog>
  );
}

/** Sending a file again would add to what it gave before. */
function RecomputeInstead({ stream, onRecompute }: Pick<Props, 'stream' | 'onRecompute'>): ReactElement {
  return stream.keepEvents === undefined ? (
    <div>This stream keeps no events, so it cannot recompute those that it has had.</div>
  ) : (
    <Stack direction="column" alignItems="flex-start">
      <div>Was the stream set up wrongly? Correct it and recompute, which counts each event once.</div>
      <Button type="button" size="sm" variant="secondary" icon="sync" onClick={onRecompute}>
        Recompute
      </Button>
    </Stack>
  );
}

function OutcomeView({
  solution,
  stream,
  outcome,
  onRecompute,
}: Omit<Props, 'onClose'> & { outcome: Outcome }): ReactElement {
  const { accepted, rejected, duplicates, rejectedResults, skipped, errors, warnings } = outcome;
  const tab = (id: string, name = stream.name): string => paths.solution(solution, id, { stream: name });
  return (
    <>
      <div role="status">
        {counted(accepted, 'event')} accepted, {formatCount(rejected)} rejected.
        {duplicates > 0 && ` Dropped ${counted(duplicates, 'duplicate')} among the accepted.`}
        {rejectedResults > 0 && ` Rejected ${counted(rejectedResults, 'result')} further on.`}
        {skipped > 0 && ` Skipped ${counted(skipped, 'event')} that had been sent before.`}
      </div>
      <Rejections errors={errors} warnings={warnings} />
      {skipped > 0 && accepted + rejected === 0 && <RecomputeInstead {...{ stream, onRecompute }} />}
      <Stack gap={3}>
        {String(stream.retention) !== '0' && <TextLink href={tab('results')}>View the results</TextLink>}
        {rejected + rejectedResults > 0 && (
          <TextLink href={tab('rejected', errors[0]?.stream)}>View the rejected events</TextLink>
        )}
      </Stack>
    </>
  );
}
