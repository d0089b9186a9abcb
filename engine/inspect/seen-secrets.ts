// A session's secrets, and the passwords that only the page shows to be ones.
import { liveFrames } from '../browser/page-calls.js';
import type { Session } from '../replay/session.js';
import { Masker } from '../secrets/mask.js';
import { Secrets } from '../secrets/secrets.js';

/** An import takes what is typed into a field called "Code word" for an input, until it sees the field's type. */
export class SeenSecrets extends Secrets {
  /** The inputs that were typed into password fields. */
  readonly passwordInputs = new Set<string>();
  private readonly passwords = new Masker();

  constructor(private readonly session: Session) {
    super({});
  }

  override get isEmpty(): boolean {
    return this.passwords.isEmpty && this.session.secrets.isEmpty;
  }

  override mask(text: string): string {
    return this.passwords.mask(this.session.mask(text));
  }

  async notePasswords(): Promise<void> {
    const { page, inputs } = this.session;
    const typed = await Promise.all(
      liveFrames(page.mainFrame()).map((frame) =>
        frame
          .locator('input[type="password"]')
          .evaluateAll((fields) => fields.map((field) => (field as HTMLInputElement).value))
          .catch((): string[] => []),
      ),
    );
    for (const [name, value] of Object.entries(inputs)) {
      if (value === '' || !typed.flat().includes(String(value))) continue;
      this.passwordInputs.add(name);
      this.passwords.add(name, String(value));
    }
  }
}
