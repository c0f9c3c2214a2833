import type { ComboboxOption } from '@grafana/ui';
import { useEffect, useState } from 'react';

import { matching, type Options } from './options';
import { useLatest } from './useLatest';

const PAUSE_MS = 200;
const FAILED: ComboboxOption = { value: '\0', label: 'The choices could not be loaded', infoOption: true };

/** The options that match a search. Those that must be loaded are asked for while the list is open, once typing pauses. */
export function useOptions(
  options: Options,
  search: string,
  isOpen: boolean
): { found: ComboboxOption[]; isLoading: boolean } {
  const [loaded, setLoaded] = useState<{ search: string; options: ComboboxOption[] }>();
  const latest = useLatest(options);
  if (loaded && !isOpen) {
    setLoaded(undefined);
  }

  useEffect(() => {
    const load = latest.current;
    if (!isOpen || typeof load !== 'function') {
      return undefined;
    }
    let isWanted = true;
    const ask = async (): Promise<void> => {
      const answer = await load(search).catch(() => [FAILED]);
      if (isWanted) {
        setLoaded({ search, options: answer });
      }
    };
    const timer = setTimeout(ask, search === '' ? 0 : PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [latest, search, isOpen]);

  if (typeof options !== 'function') {
    return { found: matching(options, search), isLoading: false };
  }
  return loaded?.search === search
    ? { found: loaded.options, isLoading: false }
    : { found: matching(loaded?.options ?? [], search), isLoading: isOpen };
}
