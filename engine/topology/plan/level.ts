import { type Condition, compileCondition, type Dialect } from '../../expressions/compile';
import type { LevelDefinition } from '../../model/definition/topology';
import { within } from '../../values/errors';
import { fieldReader, isFields, type FieldReader } from '../../values/fields';
import { detach, scalarText } from '../../values/grouping';
import { unlessRejected } from '../../values/unless-rejected';
import type { Fields, Value } from '../../values/value';

import { KeyReader } from './key-reader';

const MAX_LABEL_LENGTH = 200;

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
  readonly removal: Condition | undefined;
  readonly removes: (data: Fields) => boolean;
  private readonly readLabel: FieldReader | undefined;

  constructor(
    readonly index: number,
    /** Outlasts a rename. */
    readonly id: string,
    { name, stream, key = [], ownKey = key, parent, label, removeWhen }: LevelDefinition,
    dialect: Dialect
  ) {
    this.name = name;
    this.stream = stream;
    this.key = new KeyReader(key);
    this.ownKey = new KeyReader(ownKey);
    this.parent = parent && new KeyReader(parent);
    this.labelFields = label === undefined ? [] : [label];
    this.readLabel = label === undefined ? undefined : fieldReader(label);
    const removal =
      removeWhen === undefined ? undefined : within(['removeWhen'], () => compileCondition(removeWhen, dialect));
    this.removal = removal;
    this.removeFields = removal?.fields ?? [];
    this.removes = (data) => removal?.evaluate(data) ?? false;
  }

  get isRoot(): boolean {
    return this.key.fields.length === 0;
  }

  labelOf(data: Fields): string | null {
    return labelText(this.readLabel?.(data));
  }

  /** The parents on this same level that a result of its stream names. */
  peersAbove(data: Fields): string[] {
    return this.parent?.all(data).filter((key) => key !== this.parent?.blank) ?? [];
  }

  /** The same, for a report that is held: one that removes its node, or cannot be read, links it to nothing. */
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

/** It may be a slice of a longer text. */
export function labelText(value: Value | undefined): string | null {
  if (Array.isArray(value) || isFields(value)) {
    return null;
  }
  const text = scalarText(value);
  return (text.length > MAX_LABEL_LENGTH ? detach(text.slice(0, MAX_LABEL_LENGTH).toWellFormed()) : text) || null;
}
