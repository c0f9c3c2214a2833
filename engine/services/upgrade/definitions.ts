import { isDeepStrictEqual } from 'node:util';

import { type Document, type YAMLMap, isAlias, isMap, isScalar, isSeq, parseDocument } from 'yaml';

import { type ReadDefinition, writeDefinition } from '../../formats/definition';
import { YamlSource } from '../../formats/yaml-source';
import { saysSend } from '../../model/definition/connectors';
import type { SolutionSource } from '../../model/definition/solution';
import type { Hosted } from '../../partition/hosted';
import type { Written } from '../secrets/replace-urls';

function mapsUnder(document: Document, parent: unknown, key: string): YAMLMap[] {
  const resolved = (node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);
  const list = resolved(isMap(parent) ? parent.get(key, true) : undefined);
  return (isSeq(list) ? list.items : []).map(resolved).filter(isMap);
}

/** Puts the setting before each output's last key, in the style of that key. */
function withSendInText(text: string): string {
  const document = parseDocument(text, { uniqueKeys: false });
  const streams = mapsUnder(document, document.contents, 'streams');
  const outputs = new Set(streams.flatMap((stream) => mapsUnder(document, stream, 'outputs')));
  const insertions = [...outputs].flatMap(({ items, flow }) => {
    const key = items.at(-1)?.key;
    const at = isScalar(key) ? key.range?.[0] : undefined;
    if (at === undefined) {
      return [];
    }
    const setting = text[at] === '"' ? '"send": "difference"' : 'send: difference';
    const [newLine] = /\r?\n *$/.exec(text.slice(text.lastIndexOf('\n', at) - 1, at)) ?? [];
    return { at, piece: `${setting}${flow ? ',' : ''}${newLine ?? ' '}` };
  });
  return insertions
    .sort((one, other) => other.at - one.at)
    .reduce((changed, { at, piece }) => changed.slice(0, at) + piece + changed.slice(at), text);
}

/** Gives every output `send: difference`. The rest of the text stays, unless merge keys hide where an output is. */
export function sendingDifferences({ text, source }: Written): Written {
  // Through JSON, so that the aliases of one anchor become separate objects.
  const next = JSON.parse(JSON.stringify(source)) as SolutionSource;
  const outputs = (next.streams ?? []).flatMap((stream) => stream.outputs ?? []);
  if (outputs.length === 0) {
    return { text, source };
  }
  outputs.forEach((output) => (output.send = 'difference'));
  const draft = withSendInText(text);
  const { data } = new YamlSource(draft);
  return isDeepStrictEqual(JSON.parse(JSON.stringify(data ?? null)), next)
    ? { text: draft, source: data as SolutionSource }
    : { text: text && writeDefinition(next), source: next };
}

/**
 * A provisioned file that has not changed since format 1 stands for what the migration has made of it. Nobody has asked
 * for a change, and its tables must go on being applied.
 */
export function asMigrated<Request extends ReadDefinition & Written & { file?: string }>(
  current: Hosted | undefined,
  request: Request
): Request {
  if (!current || request.file === undefined || saysSend(request.definition)) {
    return request;
  }
  const { text, source } = current.record;
  return sendingDifferences(request).text === text
    ? { ...request, text, source, definition: current.solution.definition }
    : request;
}
