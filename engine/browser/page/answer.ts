// Whether a value on the page is the answer to the last action, or only what stood there before it.
import { type Activity, activity, STREAM_AFTER_MS, textBeforeInput } from './activity.js';
import { input, now } from './causes.js';
import { isBackground, pendingCalls, streaming } from './requests.js';

export interface Answer extends Pick<Activity, 'known' | 'stillMs'> {
  /** What may still change the value. */
  awaits?: 'work' | 'stream';
  /** The value was not on the page before the last action. */
  isNew: boolean;
  /** It is new, it is no stand-in, and nothing that the action asked for is on its way: it may go by itself. */
  isToast: boolean;
  /** The action sent a message on a socket, and nothing has come back. */
  isUnanswered: boolean;
}

/** Debounces and transitions end within this; longer timers are toasts and time-outs. */
export const SETTLE_HORIZON_MS = 1100;
/** What pages show until they know: nothing, a zero, a dash, or words that trail off. */
const STAND_IN = /^[^\p{L}1-9]*$|(…|\.\.\.)$/u;

function occurrences(whole: string, part: string): number {
  return whole.split(part).length;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, '').toLowerCase();
}

export function answerState(values: string[], ignored: string[]): Answer {
  const [before, after] = [textBeforeInput(), document.body?.textContent ?? ''].map(squeezed) as [string, string];
  const parts = values.map(squeezed).filter(Boolean);
  const isNew = input.at === 0 || parts.some((part) => occurrences(after, part) > occurrences(before, part));
  const standsIn = values.every((value) => STAND_IN.test(value));
  const { pending, awaitsReply, known, stillMs } = activity(SETTLE_HORIZON_MS, { ignored });
  const calls = pendingCalls().filter((call) => !isBackground(call, ignored));
  // A long poll looks like a slow answer, so it gets a limit unless the value plainly waits for it.
  const isLoading = calls.some(({ root, repeats }) => {
    if (standsIn || (input.at > 0 && root >= input.at && repeats === 0)) return true;
    return now() - root < STREAM_AFTER_MS && (root >= input.at || !isNew);
  });
  const { isOpen, asked, isUnanswered, heard } = streaming(ignored);
  const wasRepeated = !standsIn && heard.some((text) => parts.every((part) => squeezed(text).includes(part)));
  const mayStream =
    isOpen && !wasRepeated && (isUnanswered || standsIn || (asked && !isNew)) && now() - input.at < STREAM_AFTER_MS;
  return {
    awaits: pending || isLoading ? 'work' : mayStream ? 'stream' : undefined,
    isNew,
    isToast: isNew && !standsIn && input.at > 0 && !awaitsReply && !isUnanswered,
    isUnanswered: isOpen && isUnanswered,
    known,
    stillMs,
  };
}
