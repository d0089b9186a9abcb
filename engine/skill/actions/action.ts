// What defines an action. CONTRIBUTING.md has a worked example, under "Adding an action".
import type { z } from 'zod';
import type { Output } from '../contract.js';
import type { common } from '../step-fields.js';
import type { ElementDriver, PageDriver, ScriptWriter } from './drivers.js';
import type { Trait } from './traits.js';

/** A step with the keys that every step has, and `Keys`. */
export type StepWithKeys<Keys extends z.ZodRawShape> = z.infer<z.ZodObject<typeof common & Keys, z.core.$strict>>;

/** Either is given the step with its placeholders filled, and throws if the step cannot be done. */
type Performing<S> =
  | {
      /** May give the reason why it needed a second try, which the report shows. */
      onElement(step: S, element: ElementDriver): Promise<string | undefined> | Promise<void>;
      onPage?: undefined;
    }
  | {
      /** May give fields for the run's output. */
      onPage(step: S, tab: PageDriver): Promise<Output | undefined> | Promise<void>;
      onElement?: undefined;
    };

export type Behaviour<S> = Performing<S> & {
  /** What the step does, as a sentence with no full stop. */
  describe(step: S): string;
  /** The step as statements of an exported Playwright script. */
  export(step: S, js: ScriptWriter): string[];
  /**
   * Whether the step follows its element's link, submits its form or runs its command, in which case the effect gate
   * judges it. By default it does, unless the element is a field or the action has the trait `neverActivates`.
   */
  activates?(step: S, element: { isField: boolean; isInForm: boolean }): boolean;
  /** Whether the step depends on pixels, and so on the page's layout. */
  usesCoordinates?(step: S): boolean;
  /** What is wrong with a step that fits the schema, in words that follow 'Step "id"'. */
  lint?(step: S): string | undefined;
};

export type Action<Name extends string, Keys extends z.ZodRawShape, Traits extends Trait> = {
  name: Name;
  /** The schemas of the action's own keys. */
  keys: Keys;
  traits: readonly Traits[];
} & Behaviour<StepWithKeys<Keys>>;

export function defineAction<Name extends string, Keys extends z.ZodRawShape, Traits extends Trait = never>(
  action: Action<Name, Keys, Traits>,
): Action<Name, Keys, Traits> {
  return action;
}
