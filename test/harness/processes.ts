import { execFileSync } from 'node:child_process';

export interface Process {
  pid: number;
  parent: number;
  command: string;
  residentMb: number;
}

/** Those that are running. One that has died and awaits its parent is left out. */
export function processes(): Process[] {
  const table = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,rss=,stat=,args='], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.*)$/gm)].map(
    ([, pid, parent, rss, command = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      residentMb: Number(rss) / 1024,
      command,
    }),
  );
}

export function descendantsOf(pid: number | undefined, all = processes()): Process[] {
  return all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);
}

/** The main process of each browser that this one has started. */
export function browsersOf(pid: number | undefined): Process[] {
  return descendantsOf(pid).filter(({ command }) => /--remote-debugging-/.test(command) && !/--type=/.test(command));
}

export function survivors(among: Process[]): Process[] {
  return processes().filter(({ pid, command }) => among.some((old) => old.pid === pid && old.command === command));
}
