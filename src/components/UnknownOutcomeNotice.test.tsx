import { render, screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';

import { Overdue } from '../data/Action';
import { ApiError } from '../data/ApiError';

import { UnknownOutcomeNotice } from './UnknownOutcomeNotice';

test.each([
  ['Ask again', 'again'],
  ['Stop asking', 'stop'],
] as const)('%s takes one click of a double click', async (name, act) => {
  const asking = { again: jest.fn(), stop: jest.fn() };
  render(<UnknownOutcomeNotice doubt={new Overdue(new ApiError(0, 'No answer came.'), asking)} />);
  await userEvent.dblClick(screen.getByRole('button', { name }));

  expect(asking[act]).toHaveBeenCalledTimes(1);
});
