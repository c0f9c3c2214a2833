import { traitsOf } from '../../model/definition/operations';
import { suppliesOf } from '../../plan/ways';
import type { Stream } from '../../streams/stream';
import { setField } from '../../values/fields';
import { asShownNumber, isNumeric } from '../../values/numbers';
import type { Fields } from '../../values/value';

/** The values of a stream's results that show a long number as text, unless a function has set them since. */
export function pickedValuesOf(stream: Stream): string[] {
  const changed = stream.output.revisable?.changed ?? [];
  return suppliesOf(stream)
    .flatMap(({ maker }) => Object.entries(maker?.traits.results?.values ?? {}))
    .flatMap(([name, { op }]) => (op && traitsOf(op).picksValue && !changed.includes(name) ? name : []));
}

/** With those as numbers. A revision of no events has none, although a withdrawal still shows a whole one. */
export function withLongNumbers(values: Fields, picked: readonly string[], hasEvents: boolean): Fields {
  const read = { ...values };
  for (const name of picked.filter((each) => typeof values[each] === 'string')) {
    const number = asShownNumber(values[name], 0);
    if (isNumeric(number)) {
      setField(read, name, hasEvents ? number : null);
    }
  }
  return read;
}
