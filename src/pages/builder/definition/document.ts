import {
  type Alias,
  CST,
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';

import { keepDigits } from '../../../../engine/formats/yaml-source';
import { isObject } from '../../../data/json';

import { isSame, type Settings, settingsOf } from './values';

const MERGE_KEY = '<<';
const MAX_FLOW_LENGTH = 80;
const LEXER_MARKS: readonly string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

function documentOf(yaml: string): Document {
  const document = parseDocument(yaml, { merge: true, logLevel: 'error' });
  visit(document, { Scalar: (_, node) => keepDigits(node) });
  return document;
}

/** A definition as plain data, read as the engine reads it. Undefined if the text is not a YAML mapping. */
export function readSource(yaml: string): Settings | undefined {
  const document = documentOf(yaml);
  try {
    const source: unknown = document.errors.length === 0 ? document.toJS() : undefined;
    return isObject(source) ? source : undefined;
  } catch {
    // An alias has no anchor.
    return undefined;
  }
}

/** Changes valid YAML as `edit` changes its data. What is left as it was keeps its comments, style and anchors. */
export function rewrite(yaml: string, edit: (source: Settings) => Settings): string {
  const document = documentOf(yaml);
  const before = document.toJS() as Settings;
  const after = edit(before);
  if (isSame(before, after)) {
    return yaml;
  }

  const meanings = new Map<Alias, unknown>();
  visit(document, { Alias: (_, alias) => void meanings.set(alias, alias.toJS(document)) });
  document.contents = patched(document, document.contents, before, after);
  // An edit of one part must not reach another through an anchor.
  visit(document, {
    Alias: (_, alias) =>
      alias.resolve(document) && isSame(alias.toJS(document), meanings.get(alias))
        ? undefined
        : replacement(document, alias, meanings.get(alias)),
  });
  return textOf(document);
}

/** In the layout that `rewrite` gives. A text that cannot be read stays as it is. */
export function reformatted(yaml: string): string {
  return readSource(yaml) ? textOf(documentOf(yaml)) : yaml;
}

function textOf(document: Document): string {
  return withTightLists(document.toString({ lineWidth: 0 }));
}

function patched(document: Document, node: unknown, before: unknown, after: unknown): Node {
  if (isNode(node) && isSame(before, after)) {
    return node;
  }
  if (isMap(node) && isObject(before) && isObject(after) && node.items.length > 0) {
    return patchMap(document, node, before, after);
  }
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after) && node.items.length > 0) {
    return patchList(document, node, before, after);
  }
  return replacement(document, node, after);
}

function keyOf({ key }: Pair): string {
  return isScalar(key) ? (key.source ?? String(key.value)) : String(key);
}

function patchMap(document: Document, map: YAMLMap, before: Settings, after: Settings): Node {
  const pairs = new Map(map.items.map((pair) => [keyOf(pair), pair]));
  const gone = Object.keys(before).filter((key) => !Object.hasOwn(after, key));
  const merge = gone.length === 0 ? pairs.get(MERGE_KEY) : undefined;

  const items = Object.entries(after).flatMap(([key, value]) => {
    const pair = pairs.get(key);
    if (pair) {
      pair.value = patched(document, pair.value, before[key], value);
      return [pair];
    }
    if (merge && isSame(before[key], value)) {
      return [];
    }
    const formerly = gone.findIndex((old) => isSame(before[old], value) || settingsOf(value).renamedFrom === old);
    const [old] = formerly < 0 ? [] : gone.splice(formerly, 1);
    const renamed = old === undefined ? undefined : pairs.get(old);
    const node = patched(document, renamed?.value, old && before[old], value);
    return [document.createPair(replacement(document, renamed?.key, key), node)];
  });
  map.items = merge ? [merge, ...items] : items;
  return map;
}

function patchList(document: Document, list: YAMLSeq, before: unknown[], after: unknown[]): Node {
  const [first] = list.items;
  // The parser gives the first item's comment to the list, where it would stay when the item moves.
  if (isNode(first) && list.commentBefore && !list.flow) {
    first.commentBefore = list.commentBefore;
    list.commentBefore = null;
  }
  const spaced = list.items.map((item) => isNode(item) && Boolean(item.spaceBefore));

  const unmatched = new Set(before.keys());
  const take = (fits: (from: number) => boolean): number | undefined => {
    const from = [...unmatched].find(fits);
    unmatched.delete(from ?? -1);
    return from;
  };
  const identityOf = (item: unknown): unknown => settingsOf(item).name ?? item;
  const origins = after
    .map((item) => take((from) => isSame(identityOf(before[from]), identityOf(item))))
    .map((origin, index) => origin ?? take((from) => from === index));

  list.items = origins.map((from = -1, index) => {
    const item = patched(document, list.items[from], before[from], after[index]);
    item.spaceBefore = index > 0 && (spaced[index] ?? spaced.at(-1));
    return item;
  });
  return list;
}

/** Short collections of plain values go on one line, as people write them. */
function nodeOf(document: Document, value: unknown): Node {
  const node: Node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Collection(_, collection) {
      const text = JSON.stringify(collection);
      const isFlat = collection.items.every((item) => !isCollection(isMap(collection) ? (item as Pair).value : item));
      collection.flow = isFlat && text.length <= MAX_FLOW_LENGTH && !text.includes('\\n') && !collection.has('name');
    },
  });
  return node;
}

function replacement(document: Document, old: unknown, value: unknown): Node {
  const { comment, commentBefore, spaceBefore } = isNode(old) ? old : ({} as Partial<Node>);
  return Object.assign(nodeOf(document, value), { comment, commentBefore, spaceBefore });
}

/** The library pads both `{ a: 1 }` and `[ a ]`, or neither. */
function withTightLists(yaml: string): string {
  const tokens = [...new Lexer().lex(yaml)].filter((token) => !LEXER_MARKS.includes(token));
  return tokens.filter((token, at) => token !== ' ' || (tokens[at - 1] !== '[' && tokens[at + 1] !== ']')).join('');
}
