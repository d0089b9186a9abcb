// One heal: the cause, the rungs tried, the page before and after, and the proof.
import { html } from 'hono/html';
import type { HealRecord, StoredProof } from '../../../engine/store/records.js';
import { healNow } from './actions.js';
import { dollars, duration, pathTo, sentence } from './format.js';
import type { Page } from './layout.js';
import {
  badge,
  type Content,
  card,
  commitOf,
  empty,
  facts,
  type Html,
  link,
  listing,
  notice,
  padded,
  proposalLink,
  screenshot,
  skillLink,
  toneOf,
  when,
} from './parts.js';

function ladder({ tried, rung: winner, status }: HealRecord): Html {
  const rungs = [...new Set([...tried.map(({ rung }) => rung), ...(winner ? [winner] : [])])];
  if (rungs.length === 0)
    return status === 'healing'
      ? empty('None yet', 'The failure is reproduced first, to name its cause.')
      : empty('None was needed');
  const item = (rung: string): Html => html`<li class="${rung === winner ? 'good' : 'quiet'}">
    <div class="first">${rung.charAt(0).toUpperCase()}${rung.slice(1)} ${rung === winner && html`<span class="badge good">Fixed it</span>`}</div>
    ${tried.filter((attempt) => attempt.rung === rung).map(({ summary }) => html`<p class="faint">${summary}</p>`)}</li>`;
  return html`<ol class="ladder">${rungs.map(item)}</ol>`;
}

function proofOf(proof: StoredProof | undefined): Html {
  if (!proof) return empty('Nothing was proved', 'A fix is proposed only once it has passed in fresh browsers.');
  return facts('pairs', {
    'Old playbook': proof.oldFails ? 'Fails now' : 'Did not fail again',
    'New playbook': `Passed ${proof.passes} of ${proof.attempts} runs in fresh browsers`,
    Samples: proof.samples.join(', ') || undefined,
    'Not tested': proof.untested.join(', ') || undefined,
    Compared: proof.compared?.join(' ') || undefined,
    'Not shown': proof.notCompared?.join(' ') || undefined,
    Verdict: proof.reason,
  });
}

/** A change is stored as one text: its heading, then what the step was and what it now is. */
function changeOf(change: string): Html {
  const [heading, ...sides] = change.split(/ (?=(?:Was|Now): )/);
  const side = (text: string): Html => (text.startsWith('Was') ? html`<del>${text}</del>` : html`<ins>${text}</ins>`);
  return html`<li><div class="first">${heading}</div>${sides.map(side)}</li>`;
}

function pictures({ proof, screenshot: failed }: HealRecord): Content {
  const [before, after] = [proof?.before ?? failed, proof?.after];
  return (
    (before || after) &&
    html`<div class="columns">
      ${before && card('Before', padded(screenshot(before, 'The page where the old playbook failed')))}
      ${after && card('After', padded(screenshot(after, 'The page where the new playbook ended')))}
    </div>`
  );
}

/** `proposalText` is what a local proposal would say as a pull request. */
export function healPage(heal: HealRecord, proposalText: string | undefined): Page {
  const { skill, status, reason, failure, proof, changes, runId, endedAt, startedAt } = heal;
  const untested = proof?.proved ? proof.untested : [];
  return {
    section: 'Heals',
    title: `Heal of ${skill}`,
    status: badge(status),
    summary: failure?.message,
    workflowId: heal.workflowId,
    actions: ['needs-human', 'waiting', 'closed', 'proposed'].includes(status) && healNow(skill, 'Retry'),
    body: [
      untested.length > 0 &&
        notice(
          'warn',
          'Some steps were not tested.',
          `The proof stopped before an effect, so these did not run: ${untested.join(', ')}.`,
        ),
      reason && reason !== failure?.message && notice(toneOf(status), undefined, reason),
      facts('strip', {
        Skill: skillLink(skill),
        Cause: heal.cause ? sentence(heal.cause) : 'Not known yet',
        Started: when(startedAt),
        Lasted: endedAt && duration(endedAt - startedAt),
        Failures: runId ? html`${heal.failures ?? 1} · ${link(pathTo('runs', runId), 'the first')}` : heal.failures,
        Commit: commitOf(heal.commit),
        Cost: dollars(heal.costUsd ?? 0),
        'Pull request': heal.published && proposalLink(heal.published),
      }),
      !!changes?.length && card('What changes', html`<ul class="lines">${changes.map(changeOf)}</ul>`),
      pictures(heal),
      html`<div class="columns">
        ${card('Rungs tried', ladder(heal))}${card('Proof', proofOf(proof), proof && badge(proof.proved ? 'proved' : 'not-proved'))}
      </div>`,
      proposalText && card('The proposal’s text', listing('The proposal’s text', proposalText)),
    ],
  };
}
