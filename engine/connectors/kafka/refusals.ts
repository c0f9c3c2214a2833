import type { KafkaLibrary } from './library';

/** The error codes that are about the records sent, and not about the topic or the broker. */
const REASONS: Record<number, string> = {
  10: 'The record is larger than the topic allows (max.message.bytes)',
  18: "The record is larger than a segment of the topic's log (segment.bytes)",
  87: 'The broker finds the record invalid',
};

interface ProduceAnswer {
  responses: Array<{ partitionResponses: Array<{ index: number; errorCode: number }> }>;
}

/** Why partitions refused their records, by partition. Undefined if anything else went wrong. */
export function refusalsIn(error: unknown, library: KafkaLibrary): Map<number, string> | undefined {
  // A failed send has an error for each broker that did not take all of its share.
  const errors: unknown[] = error instanceof library.MultipleErrors ? error.errors : [];
  if (errors.length === 0 || !errors.every((each) => each instanceof library.ResponseError)) {
    return undefined;
  }
  const failed = errors
    .flatMap((each) => (each.response as ProduceAnswer).responses)
    .flatMap(({ partitionResponses }) => partitionResponses)
    .filter(({ errorCode }) => errorCode !== 0);
  return failed.length > 0 && failed.every(({ errorCode }) => errorCode in REASONS)
    ? new Map(failed.map(({ index, errorCode }) => [index, REASONS[errorCode] as string]))
    : undefined;
}
