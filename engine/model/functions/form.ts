/** A function's settings as they are written, or as a form is editing them. */
export type Written = Readonly<Record<string, unknown>>;

/** What a setting is edited with. The pages have a control for each. */
export type ControlName =
  | 'text'
  | 'number'
  | 'toggle'
  | 'field'
  | 'fields'
  | 'expression'
  | 'script'
  | 'table'
  | 'tableColumn'
  | 'tableColumns'
  /** Fields, each with the expression that sets it. */
  | 'assignments'
  /** Names, each with its operation or formula. */
  | 'values';

interface Choice {
  options: ReadonlyArray<string | { value: string; label: string; description: string }>;
  /** Something else may be typed. */
  open?: boolean;
  clearable?: boolean;
}

export interface SettingSpec {
  /** Dotted, such as `close.idle`. Empty for the settings as a whole. */
  key: string;
  label: string;
  control: ControlName | Choice;
  help?: string;
  /** What leaving it empty means, or an example. */
  placeholder?: string;
  required?: boolean;
  wide?: boolean;
  /** While it does not apply it is hidden, and it is left out of what is saved. */
  when?: ((siblings: Written) => boolean) | undefined;
}

export interface SectionSpec {
  title?: string;
  help?: string;
  settings: readonly SettingSpec[];
  /** It starts closed unless one of its settings is set. */
  folded?: boolean;
  /** Its settings are shown by a switch, which is on if the first of them is written. */
  switched?: boolean;
  /** For a switched section, only while it is on. */
  warning?: (settings: Written) => string | false;
}

export const COLLECTION: SettingSpec = {
  key: 'collection',
  label: 'Collection',
  control: 'text',
  placeholder: "The stream's",
  help: 'The pool of engines that runs it. A single engine serves all.',
};

export const ALERT_AFTER: SettingSpec = {
  key: 'alertAfter',
  label: 'Alert after',
  control: 'text',
  placeholder: 'Automatic',
  help: 'The age at which a session counts as stuck, such as 4h, or never.',
};

export const ALIGN: SettingSpec = {
  key: 'align',
  label: 'Align to',
  control: {
    options: [
      { value: 'zone', label: "The stream's zone", description: 'From midnight there, and weeks from Monday' },
      { value: 'utc', label: 'UTC', description: 'Equal lengths, counted from 1970' },
    ],
  },
  placeholder: "The stream's zone",
  help: 'For a length of whole days, or one that divides a day. Any other is counted from 1970 in UTC.',
};

/** How long sessions on event time wait. `prefix` is `time.` for a stream, whose settings a function inherits. */
export function waitingSettings(prefix = '', when?: SettingSpec['when']): SettingSpec[] {
  const unset = (byDefault: string): string => (prefix === '' ? `The stream's, or ${byDefault}` : byDefault);
  const grace = { label: 'Grace', placeholder: unset('30s'), help: 'How long a session waits after its end.' };
  const maxWait = {
    label: 'Longest wait',
    placeholder: unset('1h'),
    help: 'The most that it waits because its events were delayed.',
  };
  return [
    { key: `${prefix}grace`, control: 'text', when, ...grace },
    { key: `${prefix}maxWait`, control: 'text', when, ...maxWait },
  ];
}

export const CONDITION: SettingSpec = {
  key: '',
  label: 'Condition',
  control: 'expression',
  placeholder: 'Such as amount > 0',
  help: 'Compare with == != < <= > >=, and join with && or ||. Text goes in double quotes.',
  required: true,
  wide: true,
};

/** Such as "By carrier, each day": the phrases that there are. */
export function sentence(...phrases: ReadonlyArray<string | false | undefined>): string {
  const text = phrases.filter(Boolean).join(', ');
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function byFields(fields: readonly string[]): string | false {
  return fields.length > 0 && `by ${fields.join(' and ')}`;
}
