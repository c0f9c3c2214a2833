import type { ComboboxOption } from '@grafana/ui';
import { type KeyboardEvent, useState } from 'react';

import { labelOf, meaningOf, type Options } from './options';
import { useOptions } from './useOptions';

const MOST_LISTED = 500;

export interface Choice {
  options: Options;
  chosen: readonly ComboboxOption[];
  /** Text that is not among the options is taken too. */
  creatable?: boolean;
  takesSeveral?: boolean;
  /** Undefined if the text was emptied. */
  onChoose: (value: string | undefined) => void;
}

interface State {
  isOpen?: boolean;
  /** Text that has not been taken yet. */
  typed?: string;
  isRefused?: boolean;
  /** Where the arrow keys or the pointer have led. */
  active?: number;
  byKeys?: boolean;
}

interface Choosing {
  isOpen: boolean;
  typed: string | undefined;
  /** Why the typed text was not taken. */
  refusal: string | undefined;
  listed: ComboboxOption[];
  remarks: string[];
  active: number;
  toggle: () => void;
  type: (text: string) => void;
  point: (index: number) => void;
  click: (option: ComboboxOption) => void;
  press: (event: KeyboardEvent) => void;
  /** Takes the typed text, or else marks it as refused. */
  settle: () => void;
  clear: () => void;
}

/** How a box of choices behaves. Typed text is taken or refused, and only Escape or another choice removes it. */
export function useChoosing({ options, chosen, creatable = false, takesSeveral, onChoose }: Choice): Choosing {
  const [state, setState] = useState<State>({});
  const { isOpen = false, typed, isRefused, byKeys } = state;
  const search = isRefused ? '' : (typed ?? '');
  const hasText = search.trim() !== '';
  const { found, isLoading } = useOptions(options, search.trim(), isOpen);

  // Refused text belongs to the value that it was typed over.
  const values = JSON.stringify(chosen.map(({ value }) => value));
  const [shownValues, setShownValues] = useState(values);
  if (values !== shownValues) {
    setShownValues(values);
    setState(isRefused ? {} : state);
  }

  const isChosen = (option: ComboboxOption): boolean => chosen.some(({ value }) => value === option.value);
  const meant = hasText ? meaningOf(search, [...found, ...(creatable ? chosen : [])], creatable) : undefined;
  const others = found.filter(({ infoOption, value }) => !infoOption && value !== meant?.value);
  const offered = [...(meant ? [meant] : []), ...others.filter((option) => !(takesSeveral && isChosen(option)))];
  const listed = offered.slice(0, MOST_LISTED);
  const remarks = found.filter(({ infoOption }) => infoOption).map(labelOf);
  if (isLoading) {
    remarks.push('Loading…');
  } else if (offered.length > MOST_LISTED) {
    remarks.push('Type to find more');
  } else if (offered.length + remarks.length === 0) {
    remarks.push(creatable ? 'Type a value' : hasText ? 'No choice matches' : 'Nothing to choose');
  }
  const active = state.active ?? (hasText ? 0 : typed === undefined ? listed.findIndex(isChosen) : -1);

  const take = (option: ComboboxOption | undefined, staysOpen = false): void => {
    setState({ isOpen: staysOpen });
    onChoose(option?.value);
  };
  const settle = (): void => {
    if (typed === undefined || isRefused) {
      setState({ typed, isRefused });
    } else if (meant || !hasText) {
      take(meant);
    } else {
      setState({ typed, isRefused: true });
    }
  };
  const press = (event: KeyboardEvent): void => {
    const { key } = event;
    const option = isOpen ? listed[active] : undefined;
    if (event.nativeEvent.isComposing) {
      return;
    }
    if (key === 'ArrowDown' || key === 'ArrowUp') {
      event.preventDefault();
      const next = key === 'ArrowDown' ? active + 1 : Math.max(active, 0) - 1 + listed.length;
      const moves = isOpen && listed.length > 0;
      setState(moves ? { ...state, active: next % listed.length, byKeys: true } : { ...state, isOpen: true });
    } else if (key === 'Tab' && byKeys && option) {
      take(option);
    } else if (key === 'Enter' && (isOpen || typed !== undefined)) {
      event.preventDefault();
      if (option) {
        take(option);
      } else {
        settle();
      }
    } else if (key === 'Escape' && (isOpen || typed !== undefined)) {
      // The drawer or dialog around it would close.
      event.stopPropagation();
      setState(isOpen ? { typed, isRefused } : {});
    }
  };

  return {
    ...{ isOpen, typed, listed, remarks, active, press, settle },
    refusal: isRefused ? `Choose from the list: "${typed?.trim()}" is not one of its choices` : undefined,
    toggle: () => setState({ typed, isRefused, isOpen: !isOpen }),
    type: (text) => setState({ typed: text, isOpen: true }),
    point: (index) => setState({ ...state, active: index, byKeys: false }),
    click: (option) => take(option, takesSeveral),
    clear: () => take(undefined),
  };
}
