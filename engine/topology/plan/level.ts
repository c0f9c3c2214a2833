import type { LevelDefinition } from '../../model/definition/topology';
import { Rejection, within } from '../../values/errors';
import { compileCondition } from '../../expressions/compile';
import { fieldReader, isFields, setField, type FieldReader } from '../../values/fields';
import { detach, Grouping, scalarText } from '../../values/grouping';
import type { IsMissing } from '../../values/missing';
import type { Fields, Value } from '../../values/value';

import { unlessRejected } from '../../values/unless-rejected';

const MAX_PARENTS = 100;
const MAX_LABEL_LENGTH = 200;

/** Reads the key of a node, or the keys of several, from some fields of a result. */
export class KeyReader {
  private readonly grouping: Grouping;
  private readonly readers: FieldReader[];
  /** The key of a result that has none of the fields. */
  readonly blank: string;

  constructor(readonly fields: readonly string[]) {
    this.grouping = new Grouping(fields);
    this.readers = fields.map(fieldReader);
    this.blank = this.grouping.keyOf({});
  }

  /** The key of what the result is about, which it has to give. */
  one(data: Fields, subject: string): string {
    const key = this.grouping.keyOf(data);
    if (key === this.blank) {
      throw new Rejection(
        `the result has no ${this.fields.map((name) => `"${name}"`).join(' or ')} to name its ${subject}`
      );
    }
    return key;
  }

  /** A field that holds a list names a parent for each item. */
  all(data: Fields): string[] {
    if (!this.readers.some((read) => Array.isArray(read(data)))) {
      return [this.grouping.keyOf(data)];
    }
    let keys: Value[][] = [[]];
    for (const read of this.readers) {
      const value = read(data) ?? null;
      const items = Array.isArray(value) ? value : [value];
      if (keys.length * items.length > MAX_PARENTS) {
        throw new Rejection(`"${this.fields.join('", "')}" names more than ${MAX_PARENTS} parents`);
      }
      keys = keys.flatMap((parts) => items.map((item) => [...parts, item]));
    }
    return [...new Set(keys.map((parts) => this.of(parts)))].sort();
  }

  of(parts: readonly Value[]): string {
    const group: Fields = {};
    this.fields.forEach((name, index) => setField(group, name, parts[index] ?? null));
    return this.grouping.keyOf(group);
  }

  fieldsOf(key: string): Fields {
    return this.grouping.groupOf(key);
  }

  show(key: string): string {
    if (key === this.blank) {
      return '';
    }
    return this.fields.length > 1 ? this.grouping.valuesOf(key).map(scalarText).join('.') : key;
  }
}

export class Level {
  readonly name: string;
  readonly stream: string | undefined;
  /** Reads the level's key from the results of the levels below. */
  readonly key: KeyReader;
  /** Reads it from the results of its own stream. */
  readonly ownKey: KeyReader;
  readonly parent: KeyReader | undefined;
  readonly labelFields: readonly string[];
  readonly removeFields: readonly string[];
  readonly removes: (data: Fields) => boolean;
  private readonly readLabel: FieldReader | undefined;

  constructor(
    readonly index: number,
    /** Outlasts a rename. */
    readonly id: string,
    { name, stream, key = [], ownKey = key, parent, label, removeWhen }: LevelDefinition,
    isMissing: IsMissing
  ) {
    this.name = name;
    this.stream = stream;
    this.key = new KeyReader(key);
    this.ownKey = new KeyReader(ownKey);
    this.parent = parent && new KeyReader(parent);
    this.labelFields = label === undefined ? [] : [label];
    this.readLabel = label === undefined ? undefined : fieldReader(label);
    const removal =
      removeWhen === undefined ? undefined : within(['removeWhen'], () => compileCondition(removeWhen, { isMissing }));
    this.removeFields = removal?.fields ?? [];
    this.removes = (data) => removal?.evaluate(data) ?? false;
  }

  get isRoot(): boolean {
    return this.key.fields.length === 0;
  }

  labelOf(data: Fields): string | null {
    const value = this.readLabel?.(data);
    if (Array.isArray(value) || isFields(value)) {
      return null;
    }
    const text = scalarText(value);
    return (text.length > MAX_LABEL_LENGTH ? detach(text.slice(0, MAX_LABEL_LENGTH).toWellFormed()) : text) || null;
  }

  /** The parents on this same level that a result of its stream names. */
  peersAbove(data: Fields): string[] {
    return this.parent?.all(data).filter((key) => key !== this.parent?.blank) ?? [];
  }

  /** The same, for a row that is held: one that removes its node, or cannot be read, links it to nothing. */
  linksOf(data: Fields): string[] {
    return unlessRejected(() => (this.removes(data) ? [] : this.peersAbove(data))) ?? [];
  }
}

/** The fields in which a result names its nodes on these levels, and their labels. */
export function placingFields(levels: readonly Level[]): string[] {
  return levels.flatMap(({ key, stream, labelFields }) => [
    ...key.fields,
    ...(stream === undefined ? labelFields : []),
  ]);
}
