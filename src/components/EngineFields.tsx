import { Field, Input, RadioButtonGroup, SecretInput } from '@grafana/ui';
import { type ReactElement, useId } from 'react';

export interface EngineChoice {
  mode: 'bundled' | 'external';
  url: string;
  /** Undefined until the user types a token or resets the saved one. */
  token: string | undefined;
}

interface Props {
  value: EngineChoice;
  /** Whether to show that a token is saved, in place of its input. */
  keepsToken: boolean;
  tokenDescription: string;
  onChange: (value: EngineChoice) => void;
}

const MODES: Array<{ label: string; value: EngineChoice['mode'] }> = [
  { label: 'Bundled', value: 'bundled' },
  { label: 'External', value: 'external' },
];

const SCHEMES = ['http://', 'https://'];

/** Why an engine cannot be at this URL. `host:7464` parses, with the host as its scheme. */
export function urlFault(url: string): string | undefined {
  if (!SCHEMES.some((scheme) => url.toLowerCase().startsWith(scheme))) {
    return 'Begin the URL with http:// or https://.';
  }
  return URL.canParse(url) ? undefined : 'Check the host and the port: this is not a URL.';
}

/** Which engine to use: the same settings for the app and for the data source. */
export function EngineFields({ value, keepsToken, tokenDescription, onChange }: Props): ReactElement {
  const id = useId();
  const isBegun = SCHEMES.some((scheme) => scheme.startsWith(value.url.toLowerCase()));
  const fault = isBegun ? undefined : urlFault(value.url);
  return (
    <>
      <Field label="Engine" description="The bundled engine is the one that the Weir app runs inside this Grafana.">
        <RadioButtonGroup options={MODES} value={value.mode} onChange={(mode) => onChange({ ...value, mode })} />
      </Field>
      {value.mode === 'external' && (
        <>
          <Field
            label="URL"
            description="Where the engine listens, as Grafana's server reaches it."
            required
            invalid={fault !== undefined}
            error={fault}
          >
            <Input
              id={`${id}-url`}
              type="url"
              width={60}
              placeholder="https://weir.example.com:7464"
              value={value.url}
              onChange={(event) => onChange({ ...value, url: event.currentTarget.value.trim() })}
            />
          </Field>
          <Field label="Token" description={tokenDescription} required>
            <SecretInput
              id={`${id}-token`}
              width={60}
              autoComplete="new-password"
              isConfigured={keepsToken}
              value={value.token ?? ''}
              onChange={(event) => onChange({ ...value, token: event.currentTarget.value.trim() })}
              onReset={() => onChange({ ...value, token: '' })}
            />
          </Field>
        </>
      )}
    </>
  );
}
