// What --headed, --step, --trace and --step-timeout do, for the commands that have them.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../engine/errors.js';
import { Inspection, type InspectionOptions, mostTelling, type Watched } from '../../engine/inspect/inspection.js';
import { millisecondsOf } from '../../engine/skill/duration.js';
import type { Inspecting } from '../../worker/project.js';
import type { DebugFlags } from './options.js';
import { progress, warn } from './output.js';
import { Stepper } from './stepping.js';

export class Debugging {
  readonly inspection: Inspection;
  /** For `openProject`. */
  readonly inspecting: Inspecting;
  private readonly stepper: Stepper | undefined;

  constructor(
    readonly flags: DebugFlags,
    options: Pick<InspectionOptions, 'explain' | 'picture' | 'only'> = {},
  ) {
    const { headed, step, trace, stepTimeout } = flags;
    const stepper = step ? new Stepper() : undefined;
    this.stepper = stepper;
    this.inspection = new Inspection({
      ...options,
      headed,
      trace: Boolean(trace),
      pause: stepper?.pause.bind(stepper),
    });
    const stepMs = stepTimeout === undefined ? undefined : millisecondsOf(stepTimeout);
    this.inspecting = { inspector: this.inspection, headed, pauses: step, stepMs };
  }

  /** The skill's session that met this failure, or else its last. */
  sessionOf(skill: string, failure?: string): Watched | undefined {
    return mostTelling(this.inspection.take(skill), failure);
  }

  /**
   * Returns where the trace is. With several skills, `suffix` names each one's file. It never throws: a run's
   * result, which may say that an order was placed, matters more than its trace.
   */
  async saveTrace(watched: Watched | undefined, suffix?: string): Promise<string | undefined> {
    const { trace } = this.flags;
    if (!trace) return undefined;
    const path = resolve(suffix ? trace.replace(/(\.zip)?$/i, `-${suffix}.zip`) : trace);
    try {
      if (!watched?.trace) throw new Error(watched ? 'The browser closed first.' : 'No page was opened.');
      await mkdir(dirname(path), { recursive: true });
      await writeFile(path, watched.trace(), { mode: 0o600 });
      progress(`To see the trace: npx playwright show-trace ${path}`);
      return path;
    } catch (error) {
      warn(`No trace was written to ${path}. ${messageOf(error)}`);
      return undefined;
    }
  }

  close(): void {
    this.stepper?.close();
  }
}
