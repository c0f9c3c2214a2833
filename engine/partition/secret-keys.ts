import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SALT = 'weir secret key';

/** What a value is and whose. A sealed value opens only under the same binding, so it cannot be moved in the store. */
export type Binding = ReadonlyArray<string | number>;

/** Seals values with the first key, and opens those of any. A key is any text, stretched when it is first needed. */
export class Keys {
  private readonly texts: readonly string[];
  private readonly stretched = new Map<string, Buffer>();

  constructor(
    private readonly current: string,
    old: readonly string[] = []
  ) {
    this.texts = [...new Set([current, ...old])];
  }

  seal(value: string, binding: Binding): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.stretch(this.current), nonce);
    cipher.setAAD(Buffer.from(JSON.stringify(binding)));
    const content = Buffer.concat([cipher.update(value, 'utf8'), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), content]).toString('base64');
  }

  /** Undefined if none of the keys sealed it. */
  open(sealed: string, binding: Binding): string | undefined {
    return this.texts.reduce<string | undefined>(
      (value, text) => value ?? this.openWith(text, sealed, binding),
      undefined
    );
  }

  /** Moves a value from an old key to the current one. Any other is given back as it is. */
  reseal(sealed: string, binding: Binding): string {
    const isCurrent = this.texts.length === 1 || this.openWith(this.current, sealed, binding) !== undefined;
    const value = isCurrent ? undefined : this.open(sealed, binding);
    return value === undefined ? sealed : this.seal(value, binding);
  }

  private openWith(text: string, sealed: string, binding: Binding): string | undefined {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv(CIPHER, this.stretch(text), bytes.subarray(0, NONCE_BYTES));
    decipher.setAAD(Buffer.from(JSON.stringify(binding)));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const content = decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES));
    try {
      return Buffer.concat([content, decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  private stretch(text: string): Buffer {
    const key = this.stretched.get(text) ?? scryptSync(text, SALT, KEY_BYTES);
    this.stretched.set(text, key);
    return key;
  }
}

/** `subject` begins the sentence, and `remedy` is how to do without the key. */
export function missingKeyMessage(subject: string, remedy: string): string {
  return (
    `${subject} is encrypted with a key that this engine does not have. Restart it with that key: its file secret-*.key ` +
    "in the data folder, or in WEIR_OLD_SECRET_KEYS the earlier secret key (or a cluster's earlier admin token). " +
    `Or ${remedy}.`
  );
}
