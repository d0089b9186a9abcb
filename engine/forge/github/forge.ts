// Pull requests. All that Belay knows of one is on GitHub itself, so any worker can carry on after any crash.
import { SetupError } from '../../errors.js';
import { baseStateOf, branchOf, type Contents, filesToCommit, isOutdated, type Tip } from '../branches.js';
import { identityOf } from '../changes.js';
import { sentence } from '../markdown.js';
import type { Failures, Forge, Inspection, Proposal, Published, PublishResult, Retry } from '../proposal.js';
import type { Repository } from '../repository.js';
import { once } from '../source.js';
import { bodyOf, type Placement, theChange, titleOf, withFailures } from '../text.js';
import type { Access } from './access.js';
import { GitHubBranches } from './branches.js';
import { connect, type GitHub, NO_RETRY, PERMISSIONS, unless } from './client.js';
import { askOwners, checksOn, comment, unansweredRetries } from './reviews.js';

interface Pull {
  number: number;
  state: string;
  html_url: string;
  body: string | null;
  merged_at: string | null;
  head: { ref: string; sha: string };
  base: { sha: string };
}

/** The last line of a body. A closed pull request that still has it was declined by a person. */
const FIX_MARKER = /^<!-- belay:fix (\w+) -->\r?$/m;

const fixOf = (pull?: Pull): string | undefined => FIX_MARKER.exec(pull?.body ?? '')?.[1];

function publishedAs({ number, html_url: url, head, base }: Pull, tip?: Pick<Tip, 'commit' | 'own'>): Published {
  return {
    forge: 'github',
    branch: head.ref,
    commit: tip?.commit ?? head.sha,
    base: tip?.own?.base ?? base.sha,
    url,
    number,
  };
}

export class GitHubForge implements Forge {
  readonly kind = 'github';
  private readonly connected: () => Promise<GitHub & { branches: GitHubBranches }>;

  constructor(
    private readonly repository: Repository,
    private readonly access: Access,
  ) {
    this.connected = once(async () => {
      const github = await connect(access);
      return { ...github, branches: new GitHubBranches(github) };
    });
  }

  async publish(proposal: Proposal, { again = false } = {}): Promise<PublishResult> {
    const github = await this.connected();
    const { octokit, at, branches } = github;
    const files = await filesToCommit(this.repository, proposal);
    const fix = identityOf(proposal);
    const title = titleOf(proposal);
    const defaultBranch = await this.repository.defaultBranch();
    const { pulls, free } = await this.history(proposal);
    const open = pulls.find(({ state }) => state === 'open');
    const branch = open?.head.ref ?? free;
    const textWith = (screenshots: Placement['screenshots']) =>
      `${bodyOf(proposal, { forge: 'github', branch, defaultBranch, screenshots })}\n\n<!-- belay:fix ${fix} -->`;

    const declined = pulls.find((pull) => pull.state === 'closed' && !pull.merged_at && fixOf(pull) === fix);
    if (declined && !again && fixOf(open) !== fix)
      return { ...publishedAs(declined), status: 'declined', title, body: textWith({}) };

    // A retry after a crash may come so late that the first attempt has been merged.
    const merged = open ? undefined : pulls.find((pull) => pull.merged_at && fixOf(pull) === fix);
    if (
      merged &&
      (await isOutdated(this.repository, branch, files, proposal.base, await this.repository.head({ fresh: true })))
    ) {
      return { ...publishedAs(merged), status: 'unchanged', title, body: merged.body ?? '' };
    }

    const old = await branches.tip(branch);
    if (open && !old?.own) {
      const note = `This branch has commits by people, so Belay leaves it as it is. It has since proved a different change.`;
      if (fixOf(open) !== fix) await comment(github, open.number, `kept ${fix}`, `${note}\n\n${theChange(proposal)}`);
      return { ...publishedAs(open, old), status: 'kept', title, body: open.body ?? '' };
    }
    const tip =
      open && old ? await this.revise(branch, old, proposal, files) : await this.start(branch, old, proposal, files);
    if (open && tip.own?.fix !== fix)
      return { ...publishedAs(open, tip), status: 'unchanged', title, body: open.body ?? '' };

    const body = textWith(await this.keepScreenshots(proposal));
    if (open && (open.body !== body || fixOf(open) !== fix))
      await octokit.pulls.update({ ...at, pull_number: open.number, title, body });
    const pull =
      open ?? (await octokit.pulls.create({ ...at, head: branch, base: defaultBranch, title, body, ...NO_RETRY })).data;
    const revised = tip.commit !== old?.commit || fixOf(open) !== fix;
    await askOwners(github, pull.number, proposal.after.contract.owners, { revised });
    return { ...publishedAs(pull, tip), status: !open ? 'opened' : revised ? 'updated' : 'unchanged', title, body };
  }

  async inspect(published: Published): Promise<Inspection> {
    // It was made before GitHub was set up. The next failure proposes it there.
    if (published.forge === 'local') return { state: 'closed' };
    const github = await this.connected();
    const pull = await this.pullOf(published);
    if (pull.merged_at) {
      // Asking afresh also moves this worker's production past the merge.
      const head = await this.repository.head({ fresh: true });
      return { state: 'merged', commit: head };
    }
    const tip = pull.state === 'open' ? await github.branches.tip(published.branch) : undefined;
    // GitHub closes a pull request whose branch is gone, but the branch may have gone in a merge a moment ago.
    if (!tip) return (await this.pullOf(published)).merged_at ? this.inspect(published) : { state: 'closed' };
    return {
      state: 'open',
      edited: !tip.own,
      base: (await baseStateOf(this.repository, published.branch, tip)).base,
      checks: await checksOn(github, tip.commit),
      retries: await unansweredRetries(github, pull.number),
    };
  }

  async noteFailures(published: Published, failures: Failures): Promise<void> {
    const { octokit, at } = await this.connected();
    const pull = await this.pullOf(published);
    const body = withFailures(pull.body ?? '', failures);
    if (pull.state === 'open' && body !== pull.body)
      await octokit.pulls.update({ ...at, pull_number: pull.number, body });
  }

  async refresh(published: Published): Promise<Published> {
    const { branches } = await this.connected();
    const tip = await branches.tip(published.branch);
    if (!tip?.own) return published;
    const state = await baseStateOf(this.repository, published.branch, tip);
    if (state.base !== 'moved') return { ...published, commit: tip.commit, base: tip.own.base };
    const facts = { fix: state.fix, base: state.head, tree: await branches.writeTree(state.head, state.files) };
    const commit = await branches.commit('Merge the default branch', [tip.commit, state.head], facts);
    await branches.advance(published.branch, commit);
    return { ...published, commit, base: state.head };
  }

  async answer(published: Published, retry: Retry, text: string): Promise<void> {
    await comment(await this.connected(), numberOf(published), `answer ${retry.id}`, `Belay: ${sentence(text)}`);
  }

  async close(published: Published, reason: string): Promise<'closed' | 'kept'> {
    const github = await this.connected();
    const pull = await this.pullOf(published);
    const tip = await github.branches.tip(published.branch);
    if (pull.state === 'open') {
      const kept = tip && !tip.own;
      const note = `No longer needed: ${sentence(reason)}${kept ? ' It stays open because it has commits by people.' : ''}`;
      await comment(github, pull.number, 'withdrawn', note);
      if (kept) return 'kept';
      const body = (pull.body ?? '').replace(FIX_MARKER, '');
      await github.octokit.pulls.update({ ...github.at, pull_number: pull.number, state: 'closed', body });
      if (tip) await github.branches.delete(published.branch);
    }
    return 'closed';
  }

  async check(): Promise<string> {
    const { octokit, at } = await this.connected();
    const { webUrl } = this.access;
    await this.repository.head({ fresh: true });
    await octokit.pulls.list({ ...at, per_page: 1 });
    // GitHub does not report the rights of an app or a fine-grained token. A blob that nothing refers to tests them.
    if (!(await unless([403, 404], octokit.git.createBlob({ ...at, content: 'belay doctor\n' })))) {
      throw new SetupError(`This credential cannot push to ${webUrl}.`, PERMISSIONS);
    }
    return `Proposals become pull requests into ${await this.repository.defaultBranch()} of ${webUrl}.`;
  }

  private async pullOf(published: Published) {
    const { octokit, at } = await this.connected();
    return (await octokit.pulls.get({ ...at, pull_number: numberOf(published) })).data;
  }

  private async keepScreenshots({ proof }: Proposal): Promise<Placement['screenshots']> {
    const taken = (['before', 'after'] as const).flatMap((name) => (proof[name] ? [{ name, bytes: proof[name] }] : []));
    if (taken.length === 0) return {};
    const { branches } = await this.connected();
    const commit = await branches.keepImages(taken.map(({ name, bytes }) => [`${name}.jpg`, bytes]));
    return Object.fromEntries(
      taken.map(({ name }) => [name, `${this.access.webUrl}/blob/${commit}/${name}.jpg?raw=true`]),
    );
  }

  /** Every pull request that this skill has had for this kind of change, and the first branch that holds nobody's work. */
  private async history(proposal: Proposal): Promise<{ pulls: Pull[]; free: string }> {
    const { octokit, at, branches } = await this.connected();
    const stem = branchOf(proposal);
    const existing = await branches.startingWith(stem);
    const last = Math.max(
      0,
      ...existing.map((name) => Number(/^\.(\d{1,2})$/.exec(name.slice(stem.length))?.[1] ?? 0)),
    );
    const pulls: Pull[] = [];
    let free: string | undefined;
    for (let generation = 1; ; generation += 1) {
      const branch = branchOf(proposal, generation);
      const listed = await octokit.paginate(octokit.pulls.list, {
        ...at,
        state: 'all',
        head: `${at.owner}:${branch}`,
        per_page: 100,
      });
      // Names keep their capitals on GitHub whatever the settings say, so a fork is told apart by id.
      const own = listed.filter(({ head, base }) => head.ref === branch && head.repo?.id === base.repo.id);
      pulls.push(...own);
      if (!free && (!existing.includes(branch) || (await branches.tip(branch))?.own)) free = branch;
      if (free && own.length === 0 && generation >= last) return { pulls, free };
    }
  }

  /** A branch that has no open pull request is one that a crash, a merge or a refusal left behind. */
  private async start(branch: string, old: Tip | undefined, proposal: Proposal, files: Contents): Promise<Tip> {
    const { branches } = await this.connected();
    if (old && !old.own) throw new Error(`Someone has just pushed to ${branch}. Publishing again uses another branch.`);
    const own = { fix: identityOf(proposal), base: proposal.base };
    const tree = await branches.writeTree(own.base, files);
    if (old?.tree === tree && old.own?.base === own.base) return old;
    const commit = await branches.commit(titleOf(proposal), [own.base], { ...own, tree });
    if (old) {
      // Deleting the branch would close a pull request that another worker has opened in the meantime.
      const { pulls } = await this.history(proposal);
      if (pulls.some(({ state }) => state === 'open')) throw new Error(`${branch} has just been published. Try again.`);
      await branches.delete(branch);
    }
    await branches.create(branch, commit);
    return { commit, tree, own };
  }

  /** Adds to an open branch. It builds on today's default branch: a tree from an older one would undo others' work. */
  private async revise(branch: string, old: Tip, proposal: Proposal, files: Contents): Promise<Tip> {
    const { branches } = await this.connected();
    const head = await this.repository.head({ fresh: true });
    const own = { fix: identityOf(proposal), base: head };
    if (old.own?.fix === own.fix && old.own.base === proposal.base && !proposal.hint) return old;
    if (await isOutdated(this.repository, branch, files, proposal.base, head)) return old;
    const tree = await branches.writeTree(head, files);
    if (tree === old.tree) return old;
    // The fix gets a commit of its own, because "rebase and merge" drops what only a merge commit holds.
    const parent =
      old.own?.base === head
        ? old.commit
        : await branches.commit('Start again from the default branch', [old.commit, head], {
            ...own,
            tree: await branches.treeOf(head),
          });
    const commit = await branches.commit(titleOf(proposal), [parent], { ...own, tree });
    await branches.advance(branch, commit);
    return { commit, tree, own };
  }
}

function numberOf({ number, branch }: Published): number {
  if (number === undefined) throw new Error(`${branch} is a local proposal, made before GitHub was set up.`);
  return number;
}
