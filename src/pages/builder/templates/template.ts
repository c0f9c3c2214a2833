/** A definition to start from, with events that show it at work. */
export interface Template {
  label: string;
  about: string;
  /** Its name is replaced. */
  yaml: string;
  /** CSV for the first stream. */
  sample: string;
  /** CSV in ASCII, by the name of each reference table. */
  tables?: Record<string, string>;
}
