import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';

import { Unreadable } from '../../../../engine/batch/unreadable';
import { type Piece, piecesOf } from '../../../../engine/decode/pieces';
import type { TrialRequest } from '../../../../engine/model/api/trial';
import { type FileDefinition, fileSchema } from '../../../../engine/model/definition/file';
import { fieldNamesOf } from '../../../../engine/values/fields';
import { bytesOf } from '../../../data/files';
import { remember, useRemembered } from '../../../data/remembered';

const SAMPLE_EVENTS = 1000;
const SAMPLE_BYTES = 1024 * 1024;

/** The beginning of a file. */
interface Sample extends Pick<TrialRequest, 'sample' | 'format'> {
  events: number;
  isWhole: boolean;
  fields: string[];
}

interface KeptFile {
  file: File;
  /** Tells files apart in the cache, which cannot look into them. */
  id: number;
}

export interface SampleState {
  file: File | undefined;
  setFile: (file: File) => void;
  query: UseQueryResult<Sample>;
}

let lastId = 0;

const keyOf = (stream: string): string => `sample ${stream}`;

export function keepSample(solution: string, stream: string, file: File | undefined): void {
  remember(solution, keyOf(stream), file && ({ file, id: ++lastId } satisfies KeptFile));
}

export function useSampleFile(solution: string, stream: string): KeptFile | undefined {
  return useRemembered<KeptFile>(solution, keyOf(stream))[0];
}

async function readSample(file: File, settings: FileDefinition | undefined): Promise<Sample> {
  const records: string[] = [];
  const fields = new Set<string>();
  let piece: Piece | undefined;
  for await (piece of piecesOf(bytesOf(file), file, { file: settings, fields: [] })) {
    const room = SAMPLE_EVENTS - records.length;
    records.push(...piece.events.records().texts.slice(0, room));
    for (const event of piece.events.whole(room)) {
      (event instanceof Unreadable ? [] : fieldNamesOf(event)).forEach((name) => fields.add(name));
    }
    if (records.length === SAMPLE_EVENTS || (records.length > 0 && piece.bytes >= SAMPLE_BYTES)) {
      break;
    }
  }
  if (!piece || records.length === 0) {
    throw new Error('It holds no events.');
  }
  const isWhole = piece.bytes === file.size && records.length < SAMPLE_EVENTS;
  return {
    sample: piece.file.assemble(records),
    format: piece.file.format,
    events: records.length,
    isWhole,
    fields: [...fields],
  };
}

/** The sample that was chosen for a stream, read with the stream's `file` settings as they are being edited. */
export function useSample(solution: string, stream: string, fileSettings: unknown): SampleState {
  const kept = useSampleFile(solution, stream);
  const settings = fileSchema.safeParse(fileSettings).data;
  const query = useQuery({
    queryKey: ['sample', kept?.id, settings],
    queryFn: kept ? () => readSample(kept.file, settings) : skipToken,
    staleTime: Infinity,
  });
  return { file: kept?.file, setFile: (file) => keepSample(solution, stream, file), query };
}
