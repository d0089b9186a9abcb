// The people and the checks around a pull request.
import { oneLine } from '../markdown.js';
import type { Inspection, Retry } from '../proposal.js';
import { type GitHub, NO_RETRY, unless } from './client.js';

type Checks = Extract<Inspection, { state: 'open' }>['checks'];

const RETRY_COMMAND = /^\s*\/belay[ \t]+retry(?:\s+([\s\S]*))?$/i;
const HINT_LIMIT = 2_000;
const WRITERS = ['admin', 'maintain', 'write'];

const markerFor = (topic: string): string => `<!-- belay:${topic} -->`;

function commentsOn({ octokit, at }: GitHub, issue_number: number) {
  return octokit.paginate(octokit.issues.listComments, { ...at, issue_number, per_page: 100 });
}

/** Says something once, however often it is called. */
export async function comment(github: GitHub, number: number, topic: string, text: string): Promise<void> {
  if ((await commentsOn(github, number)).some(({ body }) => body?.endsWith(markerFor(topic)))) return;
  const body = `${text}\n\n${markerFor(topic)}`;
  await github.octokit.issues.createComment({ ...github.at, issue_number: number, body, ...NO_RETRY });
}

/** A comment's own `author_association` does not prove write access, so GitHub is asked. */
async function canWrite({ octokit, at }: GitHub, username: string): Promise<boolean> {
  const found = await unless([404], octokit.repos.getCollaboratorPermissionLevel({ ...at, username }));
  return [found?.data.permission, found?.data.role_name].some((level) => WRITERS.includes(level ?? ''));
}

export async function unansweredRetries(github: GitHub, number: number): Promise<Retry[]> {
  const comments = await commentsOn(github, number);
  const retries: Retry[] = [];
  for (const { id, body = '', user } of comments) {
    const command = RETRY_COMMAND.exec(body);
    if (!command || !user || comments.some((other) => other.body?.endsWith(markerFor(`answer ${id}`)))) continue;
    if (await canWrite(github, user.login))
      retries.push({ id, author: user.login, hint: oneLine(command[1] ?? '', HINT_LIMIT) });
  }
  return retries;
}

/** Green needs a check that ran and passed. None at all, or only skipped ones, is `none`. */
export async function checksOn({ octokit, at }: GitHub, ref: string): Promise<Checks> {
  const runs = await unless([403, 404], octokit.paginate(octokit.checks.listForRef, { ...at, ref, per_page: 100 }));
  const combined = (await unless([403, 404, 422], octokit.repos.getCombinedStatusForRef({ ...at, ref })))?.data;
  const results = [
    ...(runs ?? []).map(({ status, conclusion }) => (status === 'completed' ? conclusion : 'pending')),
    ...(combined?.total_count ? [combined.state] : []),
  ].filter((result) => result !== 'skipped' && result !== 'neutral');
  if (results.length === 0) return 'none';
  if (results.some((result) => result !== 'success' && result !== 'pending')) return 'failed';
  return results.includes('pending') ? 'pending' : 'passed';
}

/** Asks one by one, since GitHub refuses a whole list for one owner who has left or who is the author. */
export async function askOwners(
  github: GitHub,
  number: number,
  owners: string[],
  { revised }: { revised: boolean },
): Promise<void> {
  if (owners.length === 0) return;
  const { octokit } = github;
  const pull = { ...github.at, pull_number: number };
  const reviews = revised ? [] : await octokit.paginate(octokit.pulls.listReviews, { ...pull, per_page: 100 });
  const { requested_reviewers: people, requested_teams: teams } = (await octokit.pulls.get(pull)).data;
  const reviewers = [...reviews.map(({ user }) => user), ...(people ?? [])];
  const asked = [...reviewers.map((user) => user?.login), ...(teams ?? []).map(({ slug }) => `/${slug}`)].map((name) =>
    name?.toLowerCase(),
  );
  for (const owner of owners) {
    const [name = '', team] = owner.replace(/^@/, '').split('/');
    if (asked.includes((team ? `/${team}` : name).toLowerCase())) continue;
    await unless(
      [404, 422],
      octokit.pulls.requestReviewers({ ...pull, ...(team ? { team_reviewers: [team] } : { reviewers: [name] }) }),
    );
  }
}
