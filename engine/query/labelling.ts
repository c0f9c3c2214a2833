import { fieldReader, type FieldReader } from '../values/fields';
import type { Fields } from '../values/value';

import { textOf } from './filters';
import type { Labels } from './frames/series';

/** Names groups by one string, and gives their labels back. */
export class Labelling {
  private readonly readers: readonly FieldReader[];

  constructor(private readonly fields: readonly string[]) {
    this.readers = fields.map(fieldReader);
  }

  keyOf(data: Fields): string {
    const [only] = this.readers;
    return only && this.readers.length === 1
      ? textOf(only(data))
      : JSON.stringify(this.readers.map((read) => textOf(read(data))));
  }

  labelsOf(key: string): Labels {
    const texts: string[] = this.fields.length === 1 ? [key] : JSON.parse(key);
    return Object.fromEntries(this.fields.map((field, index) => [field, texts[index] ?? '']));
  }
}
