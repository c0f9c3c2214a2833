import { useLayoutEffect, useState } from 'react';

const TEXT_FIELDS = 'textarea, input:not([type=checkbox], [type=radio], [type=file], [readonly])';

interface TypedInto {
  /** For the element around the fields. */
  watch: { ref: (element: HTMLElement | null) => void; onFocus: () => void };
  /** Whether any of them holds other text than it was first seen with. */
  hasChanges: () => boolean;
}

/** For a container that does not know its fields, such as a dialog. */
export function useTypedInto(): TypedInto {
  const [container, setContainer] = useState<HTMLElement | null>(null);
  const [firstTexts] = useState(() => new WeakMap<Element, string>());
  const fields = (): HTMLInputElement[] => [...(container?.querySelectorAll<HTMLInputElement>(TEXT_FIELDS) ?? [])];
  const note = (): void => fields().forEach((field) => firstTexts.set(field, firstTexts.get(field) ?? field.value));
  useLayoutEffect(note);

  return {
    watch: { ref: setContainer, onFocus: note },
    hasChanges: () => fields().some((field) => field.value !== (firstTexts.get(field) ?? field.value)),
  };
}
