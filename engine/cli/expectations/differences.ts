import type { Comparison, Row } from './comparison';

const SHOWN_DIFFERENCES = 20;
const SHOWN_LENGTH = 80;

function shown(text = ''): string {
  const short = text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
  return text === '' ? 'null' : /^[\w.:+-]+$/.test(text) && text !== 'null' ? short : JSON.stringify(short);
}

function listed(columns: readonly string[], { texts }: Row, keep: (index: number) => boolean = () => true): string {
  return columns
    .flatMap((name, index) => (keep(index) && texts[index] !== '' ? [`${name} ${shown(texts[index])}`] : []))
    .join(', ');
}

/** Groups come before values in a result, so of two rows with as much in common, the earlier column decides. */
function likeness(one: Row, other: Row): number {
  return one.texts.reduce((sum, text, index) => sum + (text === other.texts[index] ? 1 + 0.5 ** (index + 1) : 0), 0);
}

/** Takes from `rows` the one that is most like `row`, if any has something in common with it. */
function takeNearest(row: Row, rows: Row[]): Row | undefined {
  let [nearest, most] = [-1, row.texts.length === 1 ? -1 : 0];
  rows.forEach((candidate, index) => {
    const score = likeness(row, candidate);
    [nearest, most] = score > most ? [index, score] : [nearest, most];
  });
  return nearest < 0 ? undefined : rows.splice(nearest, 1)[0];
}

/** A line for each of the first differences. An expected row is shown against the spare result that is nearest. */
export function describeDifferences(file: string, { columns, missing, unexpected }: Comparison): string[] {
  const spare = [...unexpected];
  const lines = missing.slice(0, SHOWN_DIFFERENCES).map((row) => {
    const nearest = takeNearest(row, spare);
    if (!nearest) {
      return `${file}:${row.line}: missing: ${listed(columns, row)}`;
    }
    const isSame = (index: number): boolean => row.texts[index] === nearest.texts[index];
    const changes = columns.flatMap((name, index) =>
      isSame(index) ? [] : [`${name} is ${shown(nearest.texts[index])}, expected ${shown(row.texts[index])}`]
    );
    return [`${file}:${row.line}`, listed(columns, row, isSame), changes.join('; ')].filter(Boolean).join(': ');
  });
  const unshownMissing = missing.length - lines.length;
  const extra = spare.slice(0, SHOWN_DIFFERENCES - lines.length);
  const more = Math.max(unshownMissing, spare.length - extra.length);
  return [
    ...lines,
    ...extra.map((row) => `${file}: not expected: ${listed(columns, row)}`),
    ...(more > 0 ? [`and at least ${more.toLocaleString('en-US')} more`] : []),
  ];
}
