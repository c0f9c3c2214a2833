import { isDeepStrictEqual } from 'node:util';

import { type Document, type YAMLMap, isAlias, isCollection, isMap, isScalar, parseDocument } from 'yaml';

import { type ReadDefinition, writeDefinition } from '../../formats/definition';
import { YamlSource } from '../../formats/yaml-source';
import { saysSend } from '../../model/definition/connectors';
import type { SolutionSource } from '../../model/definition/solution';
import { windowPeriodOf } from '../../model/functions/window';
import type { Hosted } from '../../partition/hosted';
import { dependsOnAlign } from '../../periods/periods';
import type { Written } from '../secrets/replace-urls';

/** A setting that says what format 1 did without being told, and the map that is to have it. */
interface Addition {
  path: ReadonlyArray<string | number>;
  key: string;
  value: string;
}

/** Outputs sent parts, which add up, and every duration counted from 1970. */
function additionsTo({ streams = [] }: SolutionSource): Addition[] {
  return streams.flatMap(({ time, functions = [], outputs = [] }, stream) => [
    ...functions.flatMap(({ aggregate, window }, at) => {
      const period = window ? windowPeriodOf(window) : aggregate?.period;
      const path = ['streams', stream, 'functions', at, window ? 'window' : 'aggregate'];
      const moves = period !== undefined && dependsOnAlign(period, time?.zone ?? 'UTC');
      return moves && (window ?? aggregate)?.align === undefined ? { path, key: 'align', value: 'utc' } : [];
    }),
    ...outputs.map((_, at) => ({ path: ['streams', stream, 'outputs', at], key: 'send', value: 'difference' })),
  ]);
}

function nodeAt(document: Document, path: Addition['path']): unknown {
  return path.reduce((parent: unknown, key) => {
    const node = isCollection(parent) ? parent.get(key, true) : undefined;
    return isAlias(node) ? node.resolve(document) : node;
  }, document.contents);
}

/** Puts each setting before the last key of its map, in the style of that key. */
function addedToText(text: string, additions: readonly Addition[]): string {
  const document = parseDocument(text, { uniqueKeys: false });
  const byMap = new Map(additions.map((addition) => [nodeAt(document, addition.path), addition]));
  const insertions = [...byMap].flatMap(([map, { key, value }]) => {
    const last = isMap(map) ? map.items.at(-1)?.key : undefined;
    const at = isScalar(last) ? last.range?.[0] : undefined;
    if (at === undefined) {
      return [];
    }
    const setting = text[at] === '"' ? `"${key}": "${value}"` : `${key}: ${value}`;
    const [newLine] = /\r?\n *$/.exec(text.slice(text.lastIndexOf('\n', at) - 1, at)) ?? [];
    return { at, piece: `${setting}${(map as YAMLMap).flow ? ',' : ''}${newLine ?? ' '}` };
  });
  return insertions
    .sort((one, other) => other.at - one.at)
    .reduce((changed, { at, piece }) => changed.slice(0, at) + piece + changed.slice(at), text);
}

/** Makes a definition of format 1 mean what it did. The rest of the text stays, unless merge keys hide where a setting goes. */
export function keepingMeaning({ text, source }: Written): Written {
  // Through JSON, so that the aliases of one anchor become separate objects.
  const next = JSON.parse(JSON.stringify(source)) as SolutionSource;
  const additions = additionsTo(next);
  if (additions.length === 0) {
    return { text, source };
  }
  for (const { path, key, value } of additions) {
    const map = path.reduce((parent: object, step) => Reflect.get(parent, step) as object, next);
    Reflect.set(map, key, value);
  }
  const draft = addedToText(text, additions);
  const { data } = new YamlSource(draft);
  return isDeepStrictEqual(JSON.parse(JSON.stringify(data ?? null)), next)
    ? { text: draft, source: data as SolutionSource }
    : { text: text && writeDefinition(next), source: next };
}

/**
 * A file that has not changed since format 1 stands for what the migration has made of it. Nobody has asked for a change,
 * and its tables must go on being applied. Whoever names the revision that they edited has seen the additions.
 */
export function asMigrated<Request extends ReadDefinition & Written & { file?: string; expected?: unknown }>(
  current: Hosted | undefined,
  request: Request
): Request {
  const mayBeOld = request.file !== undefined || (current?.record.isMigrated && request.expected === undefined);
  if (!current || !mayBeOld || saysSend(request.definition)) {
    return request;
  }
  const { text, source } = current.record;
  return keepingMeaning(request).text === text
    ? { ...request, text, source, definition: current.solution.definition }
    : request;
}
