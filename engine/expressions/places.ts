import { DefinitionFault } from '../values/errors';
import { fieldReader, isFields, type FieldReader } from '../values/fields';
import type { Value } from '../values/value';

import { constantOf, MAX_EXPRESSION_DEPTH, tooDeep, type Node, type NodeOf } from './syntax';

/** A field, and how far its path can be written with dots. */
export interface FieldPlace {
  name: string;
  read: FieldReader;
  /** It lies inside the list `name`. */
  inList: boolean;
}

/** Whether it is a call of `json`, or a part of what that gives. */
export function isParsed(node: Node): boolean {
  let root = node;
  while (root.type === 'MemberExpression') {
    root = root.object;
  }
  return root.type === 'CallExpression' && root.callee.type === 'Identifier' && root.callee.name === 'json';
}

function placeNamed(name: string): FieldPlace {
  return { name, read: fieldReader(name), inList: false };
}

export function placeOf(node: Node, depth = 0): FieldPlace {
  if (node.type === 'Identifier' || node.type === 'ThisExpression') {
    return placeNamed(node.type === 'Identifier' ? node.name : 'this');
  }
  if (node.type !== 'MemberExpression') {
    throw new DefinitionFault('only a field has parts, as in device.id or readings[0], or what json(…) gives');
  }
  if (depth > MAX_EXPRESSION_DEPTH) {
    throw tooDeep();
  }
  const outer = placeOf(node.object, depth + 1);
  const step = stepOf(node);
  if (typeof step === 'string' && !outer.inList) {
    return placeNamed(`${outer.name}.${step}`);
  }
  const readStep = stepReader(step);
  return { name: outer.name, read: (fields) => readStep(outer.read(fields)), inList: true };
}

export function stepOf({ computed, property }: NodeOf<'MemberExpression'>): string | number {
  if (!computed && property.type === 'Identifier') {
    return property.name;
  }
  const step = property.type === 'Literal' ? constantOf(property) : null;
  if (typeof step !== 'string' && typeof step !== 'number') {
    throw new DefinitionFault('square brackets after a field hold a number or text in quotes, as in readings[0]');
  }
  return step;
}

export function stepReader(step: string | number): (outer: Value | undefined) => Value | undefined {
  if (typeof step === 'number') {
    return (outer) => (Array.isArray(outer) ? outer[step] : undefined);
  }
  const read = fieldReader(step);
  return (outer) => (isFields(outer) ? read(outer) : undefined);
}
