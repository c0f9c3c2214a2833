import { createContext, type ReactElement, useContext } from 'react';

import { isNumber } from '../data/json';
import { type FieldKinds, isNamedLikeLabel } from '../format/fieldKinds';

import { Quantity } from './Quantity';
import { Value } from './Value';

/** Those of the solution that is shown. */
export const FieldKindsContext = createContext<FieldKinds>(new Map());

interface Props {
  field: string;
  value: unknown;
  width?: number;
}

/** A field's value, formatted if it is a quantity. Where the definition does not tell, only a fraction is taken for one. */
export function FieldValue({ field, value, width }: Props): ReactElement {
  const kind = useContext(FieldKindsContext).get(field);
  return isNumber(value) && (kind ? kind === 'quantity' : /\.|e-/.test(String(value)) && !isNamedLikeLabel(field)) ? (
    <Quantity value={value} />
  ) : (
    <Value value={value} width={width} />
  );
}
