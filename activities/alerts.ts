// What people are told of an incident, and when.

import type { Alert, Alerts } from '../engine/alerts/alerts.js';
import { messageOf } from '../engine/errors.js';
import type { IncidentRecord } from '../engine/store/records.js';
import { STALE_SAMPLE } from '../engine/verify/stale-sample.js';
import type { Heal } from '../workflows/messages.js';
import type { Project } from './project.js';
import { fleetStatus } from './status.js';

const NAMES_SHOWN = 5;
/** How far back a round looks for recoveries that were not delivered. */
const RECENT_INCIDENTS = 100;

/** A channel that is down must not hold up a heal. Each round of the sync sends what is still due. */
export async function tell(project: Project, send: (alerts: Alerts) => Promise<void>): Promise<void> {
  await send(project.alerts).catch((error) => project.log.warn({ reason: messageOf(error) }, 'An alert was not sent.'));
}

/** The "site/account" of a paused account's incident. */
export const accountIn = (key: string): string => key.slice('account/'.length);

function listed(names: string[]): string {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

function nextStep({ cause, url, key, skills: [skill] }: IncidentRecord, owner?: string): string {
  if (url) return 'Review the proposed fix, and merge it. Belay then checks it with a sample.';
  if (cause === 'outage')
    return 'Nothing, unless the site is yours. Belay probes it, and resumes its skills by itself.';
  if (key.startsWith('account/')) {
    return `${owner ?? "The account's owner"} must correct the password, then run: belay resume ${accountIn(key)}`;
  }
  if (cause === 'auth') return `Check the site's login steps and secrets, then run: belay heal ${skill}`;
  if (cause === 'blocked') return 'Ask the site for a permitted route, or log in by hand with belay login.';
  if (cause === 'input') return `Update the samples in skills/${skill}/contract.yaml.`;
  return `See what was tried, then mend the playbook or run: belay heal ${skill} --hint "…"`;
}

export function alertOf(incident: IncidentRecord, owner?: string): Alert {
  const { id, key, site, skills, reason, url } = incident;
  if (incident.cause === 'input' && reason.startsWith(STALE_SAMPLE)) {
    return {
      key: id,
      title: `${skills[0]} has a stale sample`,
      cause: reason,
      impact: "Its steps work, and callers get today's answer. The sample fails until it is settled.",
      next: `If the new answer is right, run: belay accept ${skills[0]} (with --shape if it keeps moving), and commit.`,
    };
  }
  const titles: Record<string, string> = {
    outage: `${site} is down`,
    account: `The account ${accountIn(key)} is paused`,
    login: `The login of ${site} has changed`,
  };
  return {
    key: id,
    title: titles[key.split('/')[0] ?? ''] ?? `${skills[0]} ${url ? 'broke, and a fix is ready' : 'needs a person'}`,
    cause: reason,
    impact: `${skills.length === 1 ? '1 skill is' : `${skills.length} skills are`} affected: ${listed(skills)}.`,
    next: nextStep(incident, owner),
    url,
  };
}

export function tellOfRecovery(project: Project, { id, skills }: IncidentRecord): Promise<void> {
  return tell(project, (alerts) => alerts.recover(id, `It is over. Working again, or resuming: ${listed(skills)}.`));
}

export const incidentKeyOf = (heal: Heal): string => heal.incident ?? `skill/${heal.skill}`;

export async function sendDueAlerts(project: Project): Promise<void> {
  const { skills, incidents } = await fleetStatus(project);
  for (const { heal } of skills) {
    const awaitsPerson = heal && ['proposed', 'needs-human'].includes(heal.status);
    const incident = awaitsPerson && incidents.find(({ key }) => key === incidentKeyOf(heal));
    if (incident) await tell(project, (alerts) => alerts.raise(alertOf(incident)));
  }
  for (const incident of await project.store.incidents.list({ status: 'resolved', limit: RECENT_INCIDENTS })) {
    await tellOfRecovery(project, incident);
  }

  const conditions = [
    {
      key: 'stale',
      title: 'Samples have stopped',
      next: 'Check that workers are running and Schedules are not paused.',
    },
    { key: 'invalid', title: 'Skills on the default branch cannot be read', next: 'Run belay lint, and mend them.' },
  ];
  for (const { key, title, next } of conditions) {
    const hit = skills.filter(({ health }) => health === key);
    const impact = `Nothing is watching ${listed(hit.map(({ name }) => name))}.`;
    await tell(project, (alerts) =>
      hit[0]
        ? alerts.raise({ key, title, cause: hit[0].reason ?? title, impact, next })
        : alerts.recover(key, `No skill is ${key} any more.`),
    );
  }
}
