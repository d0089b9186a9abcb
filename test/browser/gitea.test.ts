// Opt-in, because it starts a real Gitea: BELAY_TEST_GITEA=1, with gitea on PATH or in the folder BELAY_TEST_TOOLS.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runCli } from '../harness/cli.js';
import { eventually } from '../harness/eventually.js';
import { scratchRepository } from '../harness/repository.js';
import { serve } from '../sites/serve.js';
import { click, numbered } from './scene.js';

const USER = 'tester';
const PASSWORD = 'canary-Pa55word';

/** Gitea refuses to run as root. */
function owner(): { uid?: number; gid?: number } {
  const id = (flag: string): number => Number(execFileSync('id', [flag, 'nobody']));
  return process.getuid?.() === 0 ? { uid: id('-u'), gid: id('-g') } : {};
}

async function startGitea(): Promise<string> {
  const probe = await serve();
  await probe.close();
  const home = mkdtempSync(join(tmpdir(), 'belay-gitea-'));
  const config = join(home, 'app.ini');
  writeFileSync(
    config,
    `[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${new URL(probe.origin).port}\nROOT_URL = ${probe.origin}/\n` +
      'DISABLE_SSH = true\nOFFLINE_MODE = true\n[database]\nDB_TYPE = sqlite3\n[security]\nINSTALL_LOCK = true\n' +
      '[cron.update_checker]\nENABLED = false\n[log]\nLEVEL = error\n',
  );
  const { uid, gid } = owner();
  if (uid && gid) for (const path of [home, config]) chownSync(path, uid, gid);
  const PATH = [process.env.BELAY_TEST_TOOLS ?? [], process.env.PATH ?? []].flat().join(delimiter);
  const options = { cwd: home, uid, gid, env: { PATH, HOME: home, USER, GITEA_WORK_DIR: home } };
  const gitea = (...args: string[]): unknown => execFileSync('gitea', ['-c', config, ...args], options);
  gitea('migrate');
  gitea(
    'admin',
    'user',
    'create',
    '--admin',
    '--username',
    USER,
    '--password',
    PASSWORD,
    '--email',
    'tester@example.com',
    '--must-change-password=false',
  );
  const server = spawn('gitea', ['-c', config, 'web'], { ...options, stdio: 'ignore' });
  onTestFinished(async () => {
    if (server.kill('SIGKILL')) await once(server, 'exit');
    rmSync(home, { recursive: true, force: true });
  });
  await eventually('Gitea', () => fetch(probe.origin).catch(() => undefined));
  return probe.origin;
}

function skillsFor(origin: string): Record<string, object> {
  const issues = `${origin}/${USER}/notes/issues`;
  const login = numbered([
    { action: 'navigate', url: `${origin}/user/login` },
    { action: 'fill', target: { label: 'Username or Email Address' }, value: USER },
    { action: 'fill', target: { css: 'input[type=password]' }, value: '{{secrets.PASSWORD}}' },
    click('Sign In'),
  ]);
  const steps = numbered([
    { action: 'navigate', url: `${issues}/new` },
    { action: 'fill', target: { placeholder: 'Title' }, value: '{{inputs.title}}' },
    click('Create Issue', {
      effect: 'file',
      expect: { visible: { css: 'h1 .index' }, readBack: { url: issues, text: '{{inputs.title}}' } },
    }),
    { action: 'extract', fields: { number: { target: { css: 'h1 .index' }, type: 'number' } } },
  ]);
  return {
    'belay.yaml': {
      version: 1,
      project: 'gitea-test',
      sites: { gitea: { login: { steps: login, loggedIn: { css: 'nav img.avatar' }, secrets: { PASSWORD: {} } } } },
    },
    'skills/file-issue/contract.yaml': {
      version: 1,
      goal: 'File an issue',
      url: issues,
      site: 'gitea',
      origins: [origin],
      inputs: { title: {} },
      effects: { file: { risk: 'publish' } },
    },
    'skills/file-issue/playbook.yaml': { version: 1, steps },
  };
}

test.runIf(process.env.BELAY_TEST_GITEA)(
  'a skill logs in to Gitea, creates an issue only with approval, and reads it back',
  async () => {
    const origin = await startGitea();
    const headers = { authorization: `Basic ${btoa(`${USER}:${PASSWORD}`)}`, 'content-type': 'application/json' };
    await fetch(`${origin}/api/v1/user/repos`, { method: 'POST', headers, body: JSON.stringify({ name: 'notes' }) });
    const filed = async (): Promise<unknown> =>
      (await fetch(`${origin}/api/v1/repos/${USER}/notes/issues`, { headers })).json();
    const repository = scratchRepository(skillsFor(origin));
    onTestFinished(repository.remove);
    const run = (...flags: string[]) =>
      runCli(repository.root, ['run', 'file-issue', '--input', 'title=The rope is frayed', '--json', ...flags], {
        BELAY_SECRET_PASSWORD: PASSWORD,
      });

    const withheld = await run();
    expect([withheld.code, withheld.json, await filed()]).toMatchObject([3, { outcome: 'withheld' }, []]);
    const approved = await run('--approve');
    expect(approved.json).toMatchObject({ outcome: 'passed', output: { number: 1 } });
    expect(await filed()).toMatchObject([{ title: 'The rope is frayed', user: { login: USER } }]);
  },
  600_000,
);
