import type { ComboboxOption } from '@grafana/ui';

/** A list, or a function that gives those that match a search. */
export type Options = readonly ComboboxOption[] | ((search: string) => Promise<ComboboxOption[]>);

export function labelOf({ label, value }: ComboboxOption): string {
  return label ?? value;
}

/** The option that stands for a value. A value that is not listed is its own label. */
export function optionFor(value: string | ComboboxOption, options: Options): ComboboxOption {
  if (typeof value !== 'string') {
    return value;
  }
  return (typeof options === 'function' ? undefined : options.find((option) => option.value === value)) ?? { value };
}

/** Those that hold every word of the search, in any case. Those that begin with it come first. */
export function matching(options: readonly ComboboxOption[], search: string): ComboboxOption[] {
  const wanted = search.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const found = options.filter((option) => {
    const text = `${labelOf(option)} ${option.value}`.toLowerCase();
    return option.infoOption || words.every((word) => text.includes(word));
  });
  const begins = (option: ComboboxOption): number => Number(labelOf(option).toLowerCase().startsWith(wanted));
  return found.sort((a, b) => begins(b) - begins(a));
}

/**
 * What typed text stands for. Where any text is allowed it is never completed, since `cost` is not `cost_centre` and
 * `1M` is not `1m`. Elsewhere it is enough that it fits one option alone.
 */
export function meaningOf(
  typed: string,
  options: readonly ComboboxOption[],
  creatable: boolean
): ComboboxOption | undefined {
  const text = typed.trim();
  const choices = options.filter(({ infoOption }) => !infoOption);
  const named = (name: string): ComboboxOption | undefined =>
    choices.find((option) => labelOf(option) === name) ?? choices.find(({ value }) => value === name);
  const exact = named(typed) ?? named(text);
  if (exact || creatable) {
    return exact ?? { value: text, description: 'As typed' };
  }
  const found = matching(choices, text);
  const alike = found.filter((option) => labelOf(option).toLowerCase() === text.toLowerCase());
  return [alike, found].find(({ length }) => length === 1)?.[0];
}
