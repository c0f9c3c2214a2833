/** Numbers the few texts that many records share. A number stands for its text for ever. */
export class Dictionary {
  readonly texts: string[] = [];
  bytes = 0;
  private readonly numbers = new Map<string, number>();

  /** Undefined if it has none yet. */
  find(text: string): number | undefined {
    return this.numbers.get(text);
  }

  numberOf(text: string): number {
    return this.numbers.get(text) ?? this.set(this.texts.length, text);
  }

  textOf(number: number): string {
    return this.texts[number] as string;
  }

  set(number: number, text: string): number {
    this.bytes += this.texts[number] === undefined ? 100 + 2 * text.length : 0;
    this.texts[number] = text;
    this.numbers.set(text, number);
    return number;
  }
}
