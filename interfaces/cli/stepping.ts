// --step: says what each step is, and waits for a line of input before it.
import { createInterface, type Interface } from 'node:readline';
import type { Session } from '../../engine/replay/session.js';
import { describeStep } from '../../engine/skill/describe.js';
import type { Step } from '../../engine/skill/playbook.js';
import { printable } from './problems.js';

export class Stepper {
  private reader: Interface | undefined;
  private lines: AsyncIterator<string> | undefined;
  private readonly seen = new WeakSet<Session>();
  private runsOn = false;

  /** Lines that were piped in ahead are used one a step. At the end of the input, the steps run on. */
  async pause(session: Session, step: Step): Promise<void> {
    if (this.runsOn) return;
    // Standard input is left alone until now, for the questions about approval.
    this.reader ??= createInterface({ input: process.stdin, terminal: false });
    this.lines ??= this.reader[Symbol.asyncIterator]();
    const say = (line: string): unknown => process.stderr.write(`${printable(session.mask(line))}\n`);
    if (!this.seen.has(session)) say(`${session.skill.name}: Enter runs a step, "c" runs the rest, Ctrl-C stops.`);
    this.seen.add(session);
    say(`Next step, ${step.id}: ${describeStep(step)}${step.effect ? ` (the effect ${step.effect})` : ''}`);

    // A cancelled run or a closed window ends the wait too.
    const { context, page } = session;
    let stop = (): void => {};
    const stopped = new Promise<undefined>((resolve) => {
      stop = () => resolve(undefined);
    });
    const onPageClosed = (): void => (context.pages().length === 0 ? stop() : undefined);
    context.on('close', stop);
    page.on('close', onPageClosed);
    const line = session.isLost ? undefined : await Promise.race([this.lines.next(), stopped]);
    context.off('close', stop);
    page.off('close', onPageClosed);
    if (line?.done || line?.value.trim().toLowerCase() === 'c') this.runsOn = true;
  }

  close(): void {
    this.reader?.close();
    // A pipe that its writer keeps open would keep this process alive.
    if (this.reader) process.stdin.destroy();
  }
}
