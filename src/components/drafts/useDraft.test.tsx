import { locationService } from '@grafana/runtime';
import { act, fireEvent, render, screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { useState } from 'react';

import { ChoiceBox } from '../inputs/ChoiceBox';

import { useDraft } from './useDraft';

function Form({ onClose = () => {} }) {
  const [value, setValue] = useState<string>();
  const draft = useDraft(value !== undefined, { parameter: 'page' });
  return (
    <>
      <ChoiceBox creatable clearable options={[]} value={value} onChange={setValue} />
      <button onClick={() => draft.leave(onClose)}>Close</button>
      <button onClick={() => (draft.release(), locationService.push('/saved'))}>Save</button>
      {draft.question}
    </>
  );
}

const user = userEvent.setup();
const click = (name: string) => user.click(screen.getByRole('button', { name }));
const go = (to: string) => act(() => locationService.push(to));
const path = () => locationService.getLocation().pathname;
const isAsked = () => screen.queryByRole('dialog', { name: 'Discard your changes?' }) !== null;
const holdsReload = () => !window.dispatchEvent(new Event('beforeunload', { cancelable: true }));

beforeEach(() => {
  locationService.push('/before');
  locationService.push('/form');
});

it('never asks while nothing has changed, or the change was taken back', async () => {
  const onClose = jest.fn();
  render(<Form onClose={onClose} />);
  await user.type(screen.getByRole('combobox'), 'x{Enter}{Backspace}{Tab}');
  await click('Close');
  go('/other');
  expect([onClose.mock.calls.length, path(), isAsked(), holdsReload()]).toEqual([1, '/other', false, false]);
});

it('holds back a link and a reload, until the draft is discarded', async () => {
  const { unmount } = render(<Form />);
  await user.type(screen.getByRole('combobox'), 'x{Tab}');
  expect(holdsReload()).toBe(true);
  go('/other');
  await user.keyboard('{Escape}');
  expect([path(), isAsked()]).toEqual(['/form', false]);
  go('/other');
  await click('Discard them');
  expect(path()).toBe('/other');
  unmount();
  expect(holdsReload()).toBe(false);
});

it('counts text that is still being typed', async () => {
  render(<Form />);
  await user.type(screen.getByRole('combobox'), '15m');
  act(() => locationService.getHistory().goBack());
  expect([path(), isAsked()]).toEqual(['/form', true]);
});

it('lets the query change, but for the parameter that the draft rests on', async () => {
  render(<Form />);
  await user.type(screen.getByRole('combobox'), 'x{Tab}');
  go('/form?search=a');
  expect(isAsked()).toBe(false);
  go('/form?page=overview');
  expect(isAsked()).toBe(true);
});

it('goes on guarding one draft when another has gone', async () => {
  render(<Form />);
  await user.type(screen.getByRole('combobox'), 'x{Tab}');
  render(<Form />).unmount();
  go('/other');
  expect([path(), isAsked()]).toEqual(['/form', true]);
});

it('lets a save lead to another page', async () => {
  render(<Form />);
  await user.type(screen.getByRole('combobox'), 'x');
  await click('Save');
  expect([path(), isAsked()]).toEqual(['/saved', false]);
});

it('drops the second click of a double click on an answer, which would hit what lay behind it', async () => {
  render(<Form />);
  await user.type(screen.getByRole('combobox'), 'x{Tab}');
  go('/other');
  await click('Keep editing');
  fireEvent.click(screen.getByRole('button', { name: 'Save' }), { detail: 2 });
  expect(path()).toBe('/form');
});
