import { spawn } from "node:child_process";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { signalGroup } from "../signal-group.ts";
import { type ProcessFacts, processTree } from "./recognise.ts";
import { timing } from "./timing.ts";

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

export interface Job {
  pid: number;
  firstOutputAt?: number;
  exited: Promise<void>;
  write(text: string): void;
  processes(): ProcessFacts[];
  /** Signals the group HUP, TERM and KILL in turn, and resolves when its leader is gone. */
  end(): Promise<void>;
}

/** Runs argv as the leader of a new process group, on pipes. Returns nothing if it cannot be started. */
export function startJob({ argv, cwd, env }: Launch, onOutput: (text: string) => void): Job | undefined {
  const [program = "", ...args] = argv;
  const child = trySpawn(() => spawn(program, args, { cwd, env, detached: true }).on("error", () => {}));
  if (child?.pid === undefined) return undefined;
  const { pid } = child;
  const exited = new Promise<void>((resolve) => child.on("exit", () => resolve()));
  let ending: Promise<void> | undefined;

  const job: Job = {
    pid,
    exited,
    write: (text) => child.stdin.write(text),
    processes() {
      const tree = processTree(pid);
      return tree.length > 0 ? tree : [{ pid, name: basename(program), argv, hint: env.HERDR_AGENT }];
    },
    end() {
      ending ??= endGroup(pid, exited).then(() => {
        for (const stream of child.stdio) stream?.destroy();
      });
      return ending;
    },
  };
  // An emptied group's id may be given to another process, so it is never signalled again.
  exited.then(() => (signalGroup(pid, 0) ? undefined : job.end()));
  child.stdin.on("error", () => {});
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      job.firstOutputAt ??= Date.now();
      onOutput(text);
    });
  }
  return job;
}

// Node throws for some failures (an over-long or NUL-bearing argument) and emits "error" for the rest.
function trySpawn<Child>(start: () => Child): Child | undefined {
  try {
    return start();
  } catch {
    return undefined;
  }
}

async function endGroup(group: number, exited: Promise<void>): Promise<void> {
  for (const signal of ["SIGHUP", "SIGTERM"] as const) {
    const deadline = Date.now() + timing.signalGap;
    if (!signalGroup(group, signal)) return exited;
    while (signalGroup(group, 0) && Date.now() < deadline) await sleep(10);
  }
  signalGroup(group, "SIGKILL");
  return exited;
}
