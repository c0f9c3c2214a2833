import { isSafeNumber } from 'lossless-json';
import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type Scalar,
  type YAMLError,
} from 'yaml';

import { MAX_ALIASES, MAX_DEFINITION_BYTES, MAX_DEFINITION_DEPTH, MAX_DEFINITION_TOKENS } from '../decode/limits';
import { exceedsBytes, quoted } from '../decode/text';
import type { DefinitionError } from '../model/api/problem';
import { type DefinitionPath, withoutStacks } from '../values/errors';

const QUOTE_IT = 'if this is an expression or other text, put it in quotes';

const MAX_ADDRESS_LENGTH = 2000;
const OPEN_ADDRESS = /https?:\/\/(?:[^\s"']|'(?![,}\]]))*$/i;

const CAUSES: Partial<Record<YAMLError['code'], string>> = {
  MULTIPLE_DOCS: 'a file holds one definition, but another begins',
  MULTILINE_IMPLICIT_KEY: 'expected "key: value", with a plain space after the colon',
};

const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  TAG_RESOLVE_FAILED: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: `check the indentation, or ${QUOTE_IT}`,
  BAD_SCALAR_START: QUOTE_IT,
  UNEXPECTED_TOKEN: QUOTE_IT,
};

function pathText(path: DefinitionPath): string {
  return path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at === 0 ? step : `.${step}`)).join('');
}

/** The lexer keeps no tree, so it can tell before the parser would spend its time, memory and stack. */
function excessOf(text: string): string | undefined {
  let tokens = 0;
  let brackets = 0;
  let indicators = 0;
  for (const token of new Lexer().lex(text)) {
    brackets += Number(token === '[' || token === '{') - Number(brackets > 0 && (token === ']' || token === '}'));
    indicators = token === '\n' ? 0 : indicators + Number(token === '-' || token === '?');
    if (brackets + indicators > MAX_DEFINITION_DEPTH) {
      return `a definition nests at most ${MAX_DEFINITION_DEPTH} levels deep`;
    }
    if (++tokens > MAX_DEFINITION_TOKENS) {
      return `a definition has at most ${MAX_DEFINITION_TOKENS} YAML tokens, which is about 4000 functions; split it`;
    }
  }
  return undefined;
}

/** `007` and an id too long for a double are text, as they are in events. */
export function keepDigits(node: Scalar): void {
  const { source = '' } = node;
  if (typeof node.value === 'number' && /^-?[\d.]+$/.test(source) && (/^-?0\d/.test(source) || !isSafeNumber(source))) {
    node.value = source;
  }
}

/** A YAML or JSON text as plain data, and the way back from a path in that data to its line. */
export class YamlSource {
  readonly errors: DefinitionError[] = [];
  /** Meaningful only if there are no errors. */
  readonly data: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document | undefined;

  constructor(private readonly text: string) {
    if (exceedsBytes(text, MAX_DEFINITION_BYTES)) {
      this.refuse(0, `a definition is at most ${MAX_DEFINITION_BYTES / 1024} KiB`);
      return;
    }
    const excess = excessOf(text);
    if (excess) {
      this.refuse(0, excess);
      return;
    }
    // The parser's own search for repeated keys takes quadratic time.
    const options = { lineCounter: this.lines, prettyErrors: false, merge: true, uniqueKeys: false };
    this.document = withoutStacks(() => parseDocument(text, { ...options, logLevel: 'error' }));
    // What follows the first syntax error is mostly its echo.
    const [fault] = [...this.document.errors, ...this.document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
    if (fault) {
      const [offset] = fault.pos;
      const [rest = ''] = text.slice(offset).split('\n', 1);
      const cause = `${CAUSES[fault.code] ?? fault.message}${rest && `, at ${quoted(rest)}`}`;
      this.refuse(offset, [cause, ADVICE[fault.code]].filter(Boolean).join('; '));
      return;
    }
    this.inspect(this.document);
    this.data = this.errors.length === 0 ? this.expand(this.document) : undefined;
  }

  /** Points at the value, or at the key if that is what is wrong. For what is not there, at what should hold it. */
  errorAt(path: DefinitionPath, message: string, place: 'key' | 'value' = 'value'): DefinitionError {
    let node: unknown = this.document?.contents;
    let marked = node;
    for (const [depth, step] of path.entries()) {
      const holder = isAlias(node) && this.document ? node.resolve(this.document) : node;
      const pair = isMap(holder) ? holder.items.find(({ key }) => String(key) === String(step)) : undefined;
      node = isSeq(holder) ? holder.items[Number(step)] : pair?.value;
      const showsValue = isScalar(node) && node.value !== null && (place === 'value' || depth < path.length - 1);
      marked = (showsValue ? node : (pair?.key ?? node)) ?? marked;
    }
    return this.errorOn(offsetOf(marked), pathText(path), message);
  }

  private inspect(document: Document): void {
    const anchors = new Set<string | undefined>();
    let aliases = 0;
    visit(document, {
      Node: (_, node) => {
        anchors.add(node.anchor);
        if (isScalar(node)) {
          keepDigits(node);
        } else if (isMap(node)) {
          this.inspectKeys(node.items.map(({ key }) => key));
        } else if (isAlias(node) && !anchors.has(node.source)) {
          this.refuse(offsetOf(node), `no anchor "&${node.source}" comes before this alias; ${QUOTE_IT}`);
        } else if (isAlias(node) && ++aliases === MAX_ALIASES + 1) {
          this.refuse(offsetOf(node), `a definition has at most ${MAX_ALIASES} aliases`);
        }
      },
    });
  }

  private inspectKeys(keys: unknown[]): void {
    const seen = new Set<string>();
    for (const key of keys) {
      const name = isScalar(key) ? (key.source ?? '') : undefined;
      if (name === undefined || name === '__proto__') {
        this.refuse(offsetOf(key), name ? `"${name}" cannot be a key here` : `a key must be plain text; ${QUOTE_IT}`);
      } else if (seen.has(name)) {
        this.refuse(offsetOf(key), `the key "${name}" is given twice`);
      }
      seen.add(name ?? '');
    }
  }

  private expand(document: Document): unknown {
    try {
      const data: unknown = document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
      // This also throws if an alias lies within its own anchor.
      if (JSON.stringify(data).length <= 2 * MAX_DEFINITION_BYTES) {
        return data;
      }
    } catch (error) {
      if (error instanceof Error && error.message.startsWith('Merge')) {
        return this.refuse(0, error.message);
      }
    }
    return this.refuse(0, 'the aliases repeat too much of the definition, or refer to themselves');
  }

  private refuse(offset: number, message: string): void {
    this.errors.push(this.errorOn(offset, '', message));
  }

  /** The rest of an address may be a key, and could not be told from other text by those who pass the error on. */
  private errorOn(offset: number, path: string, message: string): DefinitionError {
    return OPEN_ADDRESS.test(this.text.slice(Math.max(0, offset - MAX_ADDRESS_LENGTH), offset))
      ? { ...this.position(offset), path: '', message: 'the address breaks off here; check the quotes round it' }
      : { ...this.position(offset), path, message };
  }

  private position(offset: number): { line: number; column: number } {
    const { line, col } = this.lines.linePos(offset);
    return { line: Math.max(line, 1), column: Math.max(col, 1) };
  }
}

function offsetOf(node: unknown): number {
  return (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}
