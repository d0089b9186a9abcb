// Real PostgreSQL and SeaweedFS servers on loopback, for the length of a test file.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { AwsClient } from 'aws4fetch';
import pg from 'pg';
import { eventually } from '../harness/eventually.js';

export interface Fleet {
  env: NodeJS.ProcessEnv;
  /** An empty database, and an empty place for artifacts. */
  fresh(): Promise<{ database: string; artifacts: string }>;
  /** Drops every connection, as a failover does. */
  dropConnections(): Promise<void>;
  close(): Promise<void>;
}

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const KEY = { accessKeyId: 'test-key', secretAccessKey: 'test-secret' };

function find(program: string): string | undefined {
  const debian = existsSync(DEBIAN_POSTGRES)
    ? readdirSync(DEBIAN_POSTGRES).map((version) => join(DEBIAN_POSTGRES, version, 'bin'))
    : [];
  const folders = [process.env.BELAY_TEST_TOOLS, ...(process.env.PATH ?? '').split(delimiter), ...debian];
  return folders.flatMap((folder) => (folder ? [join(folder, program)] : [])).find((path) => existsSync(path));
}

/** Why the servers cannot be started, if they cannot. */
export function missingPrograms(): string | undefined {
  const missing = ['initdb', 'weed'].filter((program) => !find(program));
  if (missing.length === 0) return undefined;
  return `${missing.join(' and ')} not found: install PostgreSQL and SeaweedFS on PATH, or in the folder BELAY_TEST_TOOLS`;
}

async function freePorts(count: number): Promise<number[]> {
  const probes = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const ports = probes.map((probe) => (probe.address() as AddressInfo).port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return ports;
}

/** PostgreSQL refuses to run as root. */
function postgresUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

export async function startFleet(): Promise<Fleet> {
  const [initdb, weed] = [find('initdb'), find('weed')];
  if (!initdb || !weed) throw new Error(missingPrograms());
  const [pgPort, s3Port, ...weedPorts] = await freePorts(9);
  const [pgFolder, weedFolder] = [
    mkdtempSync(join(tmpdir(), 'belay-postgres-')),
    mkdtempSync(join(tmpdir(), 'belay-seaweed-')),
  ];
  const children: [ChildProcess, NodeJS.Signals][] = [];
  const postgres = `postgres://belay@127.0.0.1:${pgPort}`;
  const endpoint = `http://127.0.0.1:${s3Port}`;
  let made = 0;

  async function query(text: string): Promise<void> {
    const client = new pg.Client(`${postgres}/postgres`);
    await client.connect();
    await client.query(text).finally(() => client.end());
  }

  async function close(): Promise<void> {
    const running = children.filter(([child]) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map(([child, signal]) => child.kill(signal) && once(child, 'exit')));
    for (const folder of [pgFolder, weedFolder]) rmSync(folder, { recursive: true, force: true });
  }

  try {
    const identity = {
      name: 'belay',
      credentials: [{ accessKey: KEY.accessKeyId, secretKey: KEY.secretAccessKey }],
      actions: ['Admin', 'Read', 'Write', 'List'],
    };
    writeFileSync(join(weedFolder, 's3.json'), JSON.stringify({ identities: [identity] }));
    const portFlags = [
      's3.port.grpc',
      ...['master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]),
    ];
    const weedArgs = [
      ...'server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=s3.json -master.volumeSizeLimitMB=64 -volume.max=20'.split(
        ' ',
      ),
      ...'-master.telemetry=false -s3.port.iceberg=0 -filer.localSocket=filer.sock -s3.localSocket=s3.sock'.split(' '),
      `-s3.port=${s3Port}`,
      ...portFlags.map((flag, index) => `-${flag}=${weedPorts[index]}`),
    ];
    children.push([spawn(weed, weedArgs, { cwd: weedFolder, stdio: 'ignore' }), 'SIGKILL']);

    const user = { ...postgresUser(), cwd: pgFolder };
    if (user.uid && user.gid) chownSync(pgFolder, user.uid, user.gid);
    execFileSync(initdb, ['-D', '.', '-U', 'belay', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'], user);
    const pgArgs = ['-D', '.', '-h', '127.0.0.1', '-p', String(pgPort), '-k', '', '-c', 'fsync=off'];
    children.push([spawn(join(dirname(initdb), 'postgres'), pgArgs, { ...user, stdio: 'ignore' }), 'SIGINT']);

    const s3 = new AwsClient({ ...KEY, service: 's3', region: 'us-east-1', retries: 0 });
    const put = (path: string, body?: string) =>
      s3.fetch(`${endpoint}/${path}`, { method: 'PUT', body }).then(({ status }) => status);
    await eventually('PostgreSQL', () =>
      query('select 1').then(
        () => true,
        () => false,
      ),
    );
    await eventually('the bucket', async () => [200, 409].includes(await put('belay').catch(() => 0)));
    await eventually('a writable volume', async () => (await put('belay/ready', 'yes').catch(() => 0)) === 200);
  } catch (error) {
    await close();
    throw error;
  }

  return {
    env: { AWS_ACCESS_KEY_ID: KEY.accessKeyId, AWS_SECRET_ACCESS_KEY: KEY.secretAccessKey, AWS_ENDPOINT_URL: endpoint },
    async fresh() {
      const name = `belay_${++made}`;
      await query(`create database ${name}`);
      return { database: `${postgres}/${name}`, artifacts: `s3://belay/${name}` };
    },
    async dropConnections() {
      await query("select pg_terminate_backend(pid) from pg_stat_activity where datname like 'belay%'");
    },
    close,
  };
}
