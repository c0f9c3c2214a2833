import type { ReactElement } from 'react';

import { MAX_DEFINITION_BYTES } from '../../../../engine/decode/limits';
import { decodeText } from '../../../../engine/decode/text';
import { FileButton } from '../../../components/FileButton';
import { notifyWarning } from '../../../data/notify';

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_DEFINITION_BYTES) {
    throw new Error(`A definition is at most ${MAX_DEFINITION_BYTES / 1024} KiB.`);
  }
  return decodeText(new Uint8Array(await file.arrayBuffer()));
}

export function ImportButton({ onText }: { onText: (text: string) => void }): ReactElement {
  const read = (file: File): void =>
    void textOf(file).then(onText, ({ message }: Error) => notifyWarning('The file was not imported', message));
  return (
    <FileButton accept=".yaml,.yml,.json" onFile={read}>
      Import
    </FileButton>
  );
}
