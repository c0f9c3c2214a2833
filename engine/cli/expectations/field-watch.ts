import type { DecodedEvents } from '../../batch/events';
import { AbsentFields, NO_EVENT_HAS } from '../../decode/absent-fields';
import { STREAM_FIELD } from '../../model/field-references';
import { expectedFields } from '../../plan/input-fields';
import type { Solution } from '../../solution/solution';
import type { Stream } from '../../streams/stream';

/** Where items pass in a stream: as they come from outside, after one of its functions, or as its results. */
type Point = 'input' | 'results' | { after: string };

function keyOf(stream: string, point: Point): string {
  return JSON.stringify([stream, point]);
}

/** Finds the fields that something reads and that never reach it: in the input, or in the results of an aggregate. */
export class FieldWatch {
  private readonly watchers = new Map<string, Array<{ reader: string; absent: AbsentFields }>>();

  expect(solution: Solution): void {
    for (const stream of solution.streams.values()) {
      const { name, steps, definition } = stream;
      const time = definition.time.field === undefined ? [] : [definition.time.field];
      if (definition.from === undefined) {
        this.add([name], 'input', `the stream "${name}"`, expectedFields(stream));
      } else {
        const setHere = steps.flatMap((step) => step.function.sets ?? []);
        this.add(
          definition.from,
          'results',
          `the stream "${name}"`,
          time.filter((field) => !setHere.includes(field))
        );
      }
      steps.forEach((step, index) => this.addStep(stream, index, `${name}/${step.name}`, step.function.reads));
      for (const reader of stream.readers) {
        this.add([name], 'results', `the topology "${reader.name}"`, solution.topology(reader.name).fieldsOf(name));
      }
    }
  }

  see(stream: string, point: Point, batches: Iterable<DecodedEvents>): void {
    const watchers = this.watchers.get(keyOf(stream, point)) ?? [];
    const all = watchers.length > 0 ? [...batches] : [];
    watchers.forEach(({ absent }) => absent.watch(all));
  }

  /** One for each field, naming the last that was seen to read it. */
  faults(): string[] {
    const byField = new Map<string, string>();
    for (const { reader, absent } of [...this.watchers.values()].flat()) {
      for (const { field, hint } of absent.absent()) {
        byField.set(field, `${NO_EVENT_HAS} "${field}", which ${reader} reads${hint}`);
      }
    }
    return [...byField.values()];
  }

  private addStep({ name, steps, definition }: Stream, index: number, reader: string, fields: readonly string[]): void {
    const before = steps[index - 1];
    if (before) {
      this.add([name], { after: before.name }, reader, fields);
    } else {
      this.add(definition.from ?? [name], definition.from === undefined ? 'input' : 'results', reader, fields);
    }
  }

  /** A field is absent only if none of the streams has it. */
  private add(streams: readonly string[], point: Point, reader: string, fields: readonly string[]): void {
    // Only a late result has the one, and a run has none. Events get the other as they enter a branch.
    const absent = new AbsentFields(
      fields.filter((field) => field !== 'meta.late' && (field !== STREAM_FIELD || point === 'input'))
    );
    for (const key of streams.map((stream) => keyOf(stream, point))) {
      this.watchers.set(key, [...(this.watchers.get(key) ?? []), { reader, absent }]);
    }
  }
}
