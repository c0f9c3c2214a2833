import { useEffect, useMemo } from 'react';

import type { SolutionText } from '../../../../engine/model/api/solutions';
import { isRemembered, useRemembered } from '../../../data/remembered';
import type { Imported } from '../transfer/import';

import { mergeYaml } from './merge';

const KEY = 'draft';

export interface YamlDraft {
  text: string;
  /** The revision that it began from. */
  base: SolutionText;
  imported?: Imported | undefined;
}

interface Drafting extends YamlDraft {
  hasDraft: boolean;
  /** If someone has saved since its base: the draft with their change. */
  merged: string | undefined;
  update: (change: Partial<YamlDraft>) => void;
  discard: () => void;
}

/** A draft outlives its tab, so a reload is asked about on whichever page it comes. */
function warnOfDrafts(event: Event): void {
  if (isRemembered(KEY)) {
    event.preventDefault();
  }
}

/** The text that is being edited, which stays while the user visits other pages. */
export function useYamlDraft(solution: SolutionText): Drafting {
  const [draft, setDraft] = useRemembered<YamlDraft>(solution.name, KEY);
  const current = draft ?? { text: solution.yaml, base: solution };
  const { text, base, imported } = current;
  const isBehind = base.revision !== solution.revision;
  const merged = useMemo(
    () => (isBehind ? mergeYaml(base.yaml, text, solution.yaml) : undefined),
    [isBehind, base.yaml, text, solution.yaml]
  );

  useEffect(() => window.addEventListener('beforeunload', warnOfDrafts), []);

  // The engine has all that the draft changes, as when it was saved from another window too.
  const isSaved = merged === solution.yaml;
  useEffect(() => {
    if (isSaved) {
      setDraft(imported?.tables.length ? { text: solution.yaml, base: solution, imported } : undefined);
    }
  }, [isSaved, imported, solution, setDraft]);

  return {
    ...current,
    hasDraft: draft !== undefined,
    merged: isSaved ? undefined : merged,
    update(change) {
      const next = { ...current, ...change };
      setDraft(next.text === next.base.yaml && !next.imported ? undefined : next);
    },
    discard: () => setDraft(undefined),
  };
}
