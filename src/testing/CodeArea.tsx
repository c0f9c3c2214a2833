/** Stands in for the code editor, as Monaco needs a real browser. */
export function CodeArea({ label, value, readOnly, onChange }) {
  return (
    <textarea aria-label={label} value={value} readOnly={readOnly} onChange={(event) => onChange(event.target.value)} />
  );
}
