import type { ComponentType } from 'react';

import type { ChoiceSubject } from '../../../../engine/model/query/choices';
import type { Patch } from '../../../../engine/model/query/editing';
import type { Setting, Settings } from '../../../../engine/model/query/settings';
import { Amount, Name, Names, Typed } from '../fields';
import type { Offers } from '../offers';

export interface ControlProps {
  settings: Settings;
  change: (patch: Patch) => void;
  offers: Offers;
  isForAlert: boolean;
}

/** Shows and changes one setting, in whichever type of query has it. */
export type Control = ComponentType<ControlProps>;

type SettingOf<Value> = { [Key in Setting]: Settings[Key] extends Value | undefined ? Key : never }[Setting];

interface Texts {
  label: string;
  tooltip?: string;
  placeholder?: string;
}

export function nameControl(setting: SettingOf<string> & ChoiceSubject, texts: Texts): Control {
  return function NameControl({ settings, change, offers }) {
    const onChange = (value: string | undefined): void => change({ [setting]: value });
    return <Name {...texts} options={offers.names(setting)} value={settings[setting]} onChange={onChange} />;
  };
}

export function namesControl(setting: SettingOf<string[]> & ChoiceSubject, texts: Texts): Control {
  return function NamesControl({ settings, change, offers }) {
    const onChange = (values: string[]): void => change({ [setting]: values });
    return <Names {...texts} options={offers.names(setting)} value={settings[setting]} onChange={onChange} />;
  };
}

export function textControl(setting: SettingOf<string | 0>, texts: Texts): Control {
  return function TextControl({ settings, change }) {
    return <Typed {...texts} value={settings[setting]?.toString()} onChange={(text) => change({ [setting]: text })} />;
  };
}

export function amountControl(setting: SettingOf<number>, texts: Texts): Control {
  return function AmountControl({ settings, change }) {
    return <Amount {...texts} value={settings[setting]} onChange={(amount) => change({ [setting]: amount })} />;
  };
}
