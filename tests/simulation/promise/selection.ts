/** Which events a retraction or a restore means: those up to the serial number `n` with one of these values in a field. */
interface Selection {
  field: string;
  values: unknown[];
  upTo: number;
}

export function whereOf({ field, values, upTo }: Selection) {
  return `${field} in ${JSON.stringify(values)} and n <= ${upTo}`;
}

export function isSelected(event, { field, values, upTo }: Selection) {
  return values.includes(event[field]) && event.n <= upTo;
}
