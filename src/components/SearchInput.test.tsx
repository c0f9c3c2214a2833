import { fireEvent, render, screen } from '@testing-library/react';

import { SearchInput } from './SearchInput';

it.each([
  ['Enter', (box) => fireEvent.keyDown(box, { key: 'Enter' })],
  ['leaving the box', (box) => fireEvent.blur(box)],
])('reports on %s without waiting for the pause', (_, finish) => {
  const onChange = jest.fn();
  render(<SearchInput label="Search" value={undefined} onChange={onChange} />);
  const box = screen.getByRole('searchbox');
  fireEvent.change(box, { target: { value: 'acme' } });
  expect(onChange).not.toHaveBeenCalled();
  finish(box);
  expect(onChange.mock.calls).toEqual([['acme']]);
});
