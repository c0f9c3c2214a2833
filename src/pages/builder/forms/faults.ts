import type { Settings } from '../definition/values';

import { type Fault, faultsWithin, type Form, scopeOf, scopePath, type Setting } from './form';

/** The settings that are shown, and the faults that each has. */
export function faultsBySetting(
  settings: readonly Setting[],
  draft: Settings,
  path: string,
  faults: readonly Fault[]
): Array<{ label: string; own: Fault[] }> {
  return settings
    .filter(({ when }) => when?.(draft) !== false)
    .map(({ key, label }) => ({ label, own: faultsWithin(faults, `${path}.${key}`) }));
}

/** The labels of the settings at fault, and whether the form has a place for every fault. */
export function placeFaults(
  form: Form,
  draft: Settings,
  path: string,
  faults: readonly Fault[]
): { labels: string[]; areAllPlaced: boolean } {
  const marked = form
    .flatMap((section) => faultsBySetting(section.settings, scopeOf(section, draft), scopePath(section, path), faults))
    .filter(({ own }) => own.length > 0);
  return {
    labels: marked.map(({ label }) => label),
    areAllPlaced: faults.length > 0 && faults.every((fault) => marked.some(({ own }) => own.includes(fault))),
  };
}

/** Brings the first marked setting into view and gives it the focus. */
export function showFirstFault(form: HTMLElement | null): void {
  const setting = form?.querySelector('[data-at-fault]');
  setting?.querySelector<HTMLElement>('input, textarea, button:not([tabindex="-1"])')?.focus({ preventScroll: true });
  setting?.scrollIntoView({ block: 'center' });
}

/** Leads to the first box whose text was refused, if there is one. That text is not part of the draft. */
export function showRefusedText(form: HTMLElement | null): boolean {
  const box = [...(form?.querySelectorAll('input') ?? [])].find(({ validity }) => !validity.valid);
  box?.focus({ preventScroll: true });
  box?.scrollIntoView({ block: 'center' });
  return box !== undefined;
}
