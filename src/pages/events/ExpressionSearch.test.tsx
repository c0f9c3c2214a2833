import { fireEvent, render, screen } from '@testing-library/react';

import { ExpressionSearch } from './ExpressionSearch';

it('shows the search that is in force after a return to an earlier one', () => {
  const searchFor = (value: string) => <ExpressionSearch value={value} onChange={() => {}} />;
  const { rerender } = render(searchFor('units > 1'));
  fireEvent.change(screen.getByRole('textbox'), { target: { value: 'units > 2' } });
  rerender(searchFor('units > 2'));
  rerender(searchFor('units > 1'));
  expect(screen.getByRole('textbox')).toHaveValue('units > 1');
});
