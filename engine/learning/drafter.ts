// From one sentence to a contract for the user to confirm.

import { type DoerOptions, situation } from './doer.js';
import { converse, type Ending } from './model/conversation.js';
import type { Model } from './model/model.js';
import { systemPrompt } from './prompts.js';
import type { RecordingSession } from './recording-session.js';
import { PROPOSE_CONTRACT, type Terms, withTerms } from './terms.js';
import { browsingTools } from './verbs.js';

/** The drafter tries the site, so that the samples hold values that it has seen. Nothing of its session is kept. */
export function draftContract(model: Model, recording: RecordingSession, options: DoerOptions): Promise<Ending<Terms>> {
  return converse(model, {
    ...situation(recording, options),
    system: systemPrompt('drafter', 'contract', 'browsing'),
    tools: browsingTools(() => recording).filter(({ name }) => name !== 'extract'),
    answer: PROPOSE_CONTRACT,
    check: (terms) => void withTerms(recording.skill, terms),
  });
}
