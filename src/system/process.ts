import { type ChildProcess, type StdioOptions, spawn, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { allPids, statOf } from "./proc.ts";

export type Env = Record<string, string | undefined>;

export interface ProcessOptions {
  argv: string[];
  cwd: string;
  env: Env;
  stdio: StdioOptions;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the program never ran. */
  cannotStart?: string;
}

export interface Group {
  child: ChildProcess | undefined;
  /** Never rejects. By the time it resolves, whatever the leader left in its group has been sent KILL. */
  exited: Promise<Exit>;
  /** TERM to the whole group, then KILL for whatever is still there after the grace. */
  stop(graceMs?: number): Promise<Exit>;
}

export interface GroupWatcher {
  started(pid: number): void;
  ended(pid: number): void;
}

const live = new Set<number>();
let watcher: GroupWatcher | undefined;

process.on("exit", () => {
  for (const pid of live) signalGroup(pid, "SIGKILL");
});

/** Reports every group that this process starts, so that another one can end them if this one is killed. */
export function watchGroups(next: GroupWatcher | undefined): void {
  watcher = next;
}

/** Starts argv, without a shell, as the leader of a process group that does not outlive it or this process. */
export function startGroup({ argv, cwd, env, stdio }: ProcessOptions): Group {
  const [program = "", ...args] = argv;
  const refusal = (error: unknown): Exit => ({ code: null, signal: null, cannotStart: whyNot(program, error) });
  let child: ChildProcess;
  try {
    child = spawn(program, args, { cwd, env, stdio, detached: process.platform !== "win32", windowsHide: true });
  } catch (error) {
    const exited = Promise.resolve(refusal(error));
    return { child: undefined, exited, stop: () => exited };
  }
  const { pid } = child;
  let killAt = 0;
  const exited = new Promise<Exit>((resolve) => {
    child.once("error", (error) => resolve(refusal(error)));
    if (pid === undefined) return;
    live.add(pid);
    watcher?.started(pid);
    child.once("exit", async (code, signal) => {
      // A shell dies of TERM at once, while the program that it started is still cleaning up.
      while (performance.now() < killAt && hasMembers(pid)) await sleep(10);
      if (process.platform !== "win32") signalGroup(pid, "SIGKILL");
      live.delete(pid);
      watcher?.ended(pid);
      resolve({ code, signal });
    });
  });
  // A child that exits without reading its input is reported by its exit, not by the broken pipe.
  child.stdin?.on("error", () => {});
  async function stop(graceMs = 2000): Promise<Exit> {
    if (pid === undefined || !live.has(pid)) return exited;
    killAt ||= performance.now() + graceMs;
    signalGroup(pid, "SIGTERM");
    const kill = setTimeout(() => signalGroup(pid, "SIGKILL"), graceMs);
    return exited.finally(() => clearTimeout(kill));
  }
  return { child, exited, stop };
}

/** Runs a group to its end, stopping it at the timeout or on abort. */
export async function runGroup(
  options: ProcessOptions & { timeoutMs: number; signal?: AbortSignal },
): Promise<Exit & { timedOut: boolean }> {
  options.signal?.throwIfAborted();
  const group = startGroup(options);
  let timedOut = false;
  const stop = () => void group.stop();
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, options.timeoutMs);
  options.signal?.addEventListener("abort", stop);
  const exit = await group.exited;
  clearTimeout(timer);
  options.signal?.removeEventListener("abort", stop);
  options.signal?.throwIfAborted();
  return { ...exit, timedOut };
}

export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  if (process.platform === "win32") {
    // Windows has no groups: taskkill walks the tree, which it can only do while the parent lives.
    spawnSync("taskkill", ["/pid", String(pid), "/T", "/F"], { stdio: "ignore" });
    return;
  }
  try {
    process.kill(-pid, signal);
  } catch {
    // The group is already empty.
  }
}

function hasMembers(group: number): boolean {
  try {
    process.kill(-group, 0);
  } catch {
    return false;
  }
  // In a container with no init, an orphan that has exited is never reaped, and still takes signals.
  return process.platform !== "linux" || allPids().some((pid) => statOf(pid)?.group === group);
}

export function describeExit({ code, signal, cannotStart }: Exit): string {
  return cannotStart ?? (signal ? `killed by ${signal}` : `exit ${code}`);
}

function whyNot(program: string, error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return `${program} was not found`;
  if (code === "EACCES") return `${program} is not executable`;
  if (code === "E2BIG") return `the arguments of ${program} are too long`;
  return `${program} could not start: ${message}`;
}
