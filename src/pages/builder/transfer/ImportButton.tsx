import type { ReactElement } from 'react';

import { FileButton } from '../../../components/FileButton';
import { notifyWarning } from '../../../data/notify';
import { useAction } from '../../../data/useAction';

import { type ImportedFile, readImport } from './import';

interface Props {
  /** The solution that it is imported into, unless that is new. */
  into?: string;
  disabled?: boolean;
  onImport: (file: ImportedFile) => void;
}

export function ImportButton({ into, disabled, onImport }: Props): ReactElement {
  const reading = useAction({
    mutationFn: (file: File) => readImport(file, into),
    onSuccess: (file) => onImport(file),
    onError: ({ message }) => notifyWarning('The file was not imported', message),
  });
  return (
    <FileButton accept=".zip,.yaml,.yml,.json" disabled={disabled || reading.isPending} onFile={reading.mutate}>
      Import
    </FileButton>
  );
}
