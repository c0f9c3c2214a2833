import { render, screen } from '@testing-library/react';
import userEvent from '@testing-library/user-event';
import { useState } from 'react';

import { ChoiceBox } from './ChoiceBox';
import { ChoicesBox } from './ChoicesBox';

const OPTIONS = [
  { value: '1m' },
  { value: 'cost_centre' },
  { value: 'max', label: 'Maximum' },
  { value: 'min', label: 'Minimum' },
];

function show(Box, initial, props = {}) {
  const [onChange, onSubmit, onEscape] = [jest.fn(), jest.fn(), jest.fn()];
  function Form() {
    const [value, setValue] = useState(initial);
    onChange.mockImplementation(setValue);
    return (
      <form
        onSubmit={(event) => (event.preventDefault(), onSubmit(value))}
        onKeyDown={({ key }) => key === 'Escape' && onEscape()}
      >
        <Box aria-label="Box" options={OPTIONS} {...props} value={value} onChange={onChange} />
        <button>Save</button>
      </form>
    );
  }
  render(<Form />);
  const user = userEvent.setup();
  const box = screen.getByRole('combobox');
  return {
    ...{ user, box, onSubmit, onEscape },
    changes: () => onChange.mock.calls.flat(),
    save: () => user.click(screen.getByRole('button', { name: 'Save' })),
    async type(keys) {
      await user.click(box);
      await user.keyboard(keys);
    },
  };
}

const listed = () => screen.queryAllByRole('option').map((option) => option.textContent);

describe('a box that takes any text', () => {
  it.each([
    ['15m{Tab}', '15m'],
    ['15m{Enter}', '15m'],
    ['15m', '15m'],
    [' 15m {Tab}', '15m'],
    ['15m{Escape}', '15m'],
    ['1M{Tab}', '1M'],
    ['cost{Tab}', 'cost'],
    ['cost{Enter}', 'cost'],
    ['cost{ArrowDown}{Tab}', 'cost_centre'],
    ['cost{ArrowDown}{Enter}', 'cost_centre'],
    ['Maximum{Tab}', 'max'],
  ])('saves %j as %j', async (keys, value) => {
    const one = show(ChoiceBox, 'min', { creatable: true });
    await one.type(keys);
    await one.save();
    expect(one.changes()).toEqual([value]);
    expect(one.onSubmit.mock.calls).toEqual([[value]]);
  });

  it('does not choose what the pointer rests on', async () => {
    const { user, type, changes } = show(ChoiceBox, undefined, { creatable: true });
    await type('cost');
    await user.hover(screen.getByRole('option', { name: 'cost_centre' }));
    await user.tab();
    expect(changes()).toEqual(['cost']);
  });

  it('keeps text that was typed before its options had loaded, and says if they fail', async () => {
    const options = jest.fn().mockRejectedValueOnce(new Error('down'));
    options.mockReturnValue(new Promise(() => {}));
    const { user, box, changes } = show(ChoiceBox, undefined, { creatable: true, options });
    await user.click(box);
    await screen.findByText('The choices could not be loaded');
    await user.keyboard('calls{Tab}');
    expect(changes()).toEqual(['calls']);
  });

  it('closes its list on Escape, then takes the text back, and only then lets Escape pass', async () => {
    const { user, box, type, changes, onEscape } = show(ChoiceBox, 'min', { creatable: true });
    await type('15m{Escape}');
    expect([listed(), box.value]).toEqual([[], '15m']);
    await user.keyboard('{Escape}');
    expect([box.value, changes(), onEscape.mock.calls.length]).toEqual(['Minimum', [], 0]);
    await user.keyboard('{Escape}');
    expect(onEscape).toHaveBeenCalledTimes(1);
  });
});

describe('a box that takes only its options', () => {
  it.each(['maximum', 'max', 'axi'])('takes %j for the one option that it fits', async (text) => {
    const { type, changes } = show(ChoiceBox, 'min');
    await type(`${text}{Tab}`);
    expect(changes()).toEqual(['max']);
  });

  it.each(['median', 'imum'])('keeps %j in view, and holds the form back until it is corrected', async (text) => {
    const { user, box, type, save, onSubmit } = show(ChoiceBox, 'min');
    await type(text);
    await save();
    expect(box).toHaveValue(text);
    expect(screen.getByRole('alert')).toHaveTextContent(`"${text}" is not one of its choices`);
    expect(onSubmit).not.toHaveBeenCalled();

    await user.click(box);
    await user.click(screen.getByRole('option', { name: 'Minimum' }));
    await save();
    expect(screen.queryByRole('alert')).toBeNull();
    expect(onSubmit.mock.calls).toEqual([['min']]);
  });

  it.each([
    [true, [undefined], ''],
    [false, [], 'Minimum'],
  ])('is emptied only if it is clearable (%j)', async (clearable, expected, text) => {
    const { box, type, changes } = show(ChoiceBox, 'min', { clearable });
    await type('{Backspace}{Tab}');
    expect([changes(), box.value]).toEqual([expected, text]);
  });

  it('changes nothing when it is only passed through', async () => {
    const { type, changes } = show(ChoiceBox, undefined);
    await type('{Tab}');
    await type('{Enter}');
    expect(changes()).toEqual([]);
  });
});

describe('a box with several choices', () => {
  it('adds what is typed or clicked, once each, and shows all', async () => {
    const { user, type, save, onSubmit } = show(ChoicesBox, ['max'], { creatable: true });
    await type('a{Enter}a{Enter}Maximum{Enter}{ArrowDown}');
    expect(listed()).toEqual(['1m', 'cost_centre', 'Minimum']);
    await user.dblClick(screen.getByRole('option', { name: '1m' }));
    await user.keyboard('b');
    await save();
    expect(onSubmit.mock.calls).toEqual([[['max', 'a', '1m', 'b']]]);
    ['Maximum', 'a', '1m', 'b'].forEach((label) => expect(screen.getByText(label)).toBeVisible());
  });

  it('removes one by its cross, and the last by Backspace', async () => {
    const { user, type, changes } = show(ChoicesBox, ['a', 'b', 'c']);
    await user.click(screen.getByRole('button', { name: 'Remove a' }));
    await type('x{Backspace}{Backspace}');
    expect(changes()).toEqual([['b', 'c'], ['b']]);
  });
});
