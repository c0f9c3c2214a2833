import { Button, Dropdown, Menu } from '@grafana/ui';
import type { ReactElement } from 'react';

import { notifyWarning } from '../../../data/notify';
import { requestFile } from '../../../data/requestFile';
import { solutionPath } from '../../../data/scope';
import { useAction } from '../../../data/useAction';

interface Props {
  solution: string;
  /** What the editor holds. */
  text: string;
  hasDraft: boolean;
}

function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function ExportMenu({ solution, text, hasDraft }: Props): ReactElement {
  const zipping = useAction({
    mutationFn: () => requestFile(solutionPath(solution, 'export')),
    onSuccess: (zip) => download(`${solution}.zip`, zip),
    onError: ({ message }) => notifyWarning('The solution was not exported', message),
  });
  const menu = (
    <Menu>
      <Menu.Item
        label="With its tables, as a zip"
        description={`As it is saved${hasDraft ? ', without your draft' : ''}. Secrets stay here.`}
        onClick={() => zipping.mutate()}
      />
      <Menu.Item
        label="Only the YAML"
        description="The text in the editor."
        onClick={() => download(`${solution}.yaml`, new Blob([text], { type: 'application/yaml' }))}
      />
    </Menu>
  );
  return (
    <Dropdown overlay={menu} placement="bottom-end">
      <Button variant="secondary" icon={zipping.isPending ? 'spinner' : 'download-alt'} disabled={zipping.isPending}>
        Export
      </Button>
    </Dropdown>
  );
}
