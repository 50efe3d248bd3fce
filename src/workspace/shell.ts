/**
 * Shells that stay up and start programs for us. Node forks its whole process for each one, which takes 2 ms when it is
 * small and 5 ms when it holds a large graph: more than git then needs. A shell takes a tenth of that.
 */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { shellLine } from "../core/text.ts";
import type { Env } from "../system/process.ts";

export interface Output {
  code: number | null;
  stdout: string;
  stderr: string;
}

const MOST_IDLE = 16;
/** What follows a program's output, and that no program will print. */
const END = `end-${Math.random().toString(36).slice(2)}${Math.random().toString(36).slice(2)}`;
const ENDING = new RegExp(`${END} (\\d+)\n$`);

const idle = new Set<ChildProcessWithoutNullStreams>();

/** Runs argv, each word quoted, with no input and with `extra` added to `env`. Every call must give the same `env`. */
export async function runInShell(argv: string[], env: Env, extra: Env): Promise<Output> {
  const [shell = startShell(env)] = idle;
  idle.delete(shell);
  keepAlive(shell, true);
  const assignments = Object.entries(extra).map(([name, value = ""]) => `${name}=${shellLine([value])} `);
  const outputs = Promise.all([untilEnd(shell.stdout), untilEnd(shell.stderr)]);
  shell.stdin.write(`${assignments.join("")}${shellLine(argv)} </dev/null; echo ${END} $?; echo ${END} 0 >&2\n`);
  const [{ text: stdout, code }, { text: stderr }] = await outputs;
  keepAlive(shell, false);
  if (code !== null && idle.size < MOST_IDLE) idle.add(shell);
  else shell.stdin.end();
  return { code, stdout, stderr };
}

function startShell(env: Env): ChildProcessWithoutNullStreams {
  const shell = spawn("/bin/sh", [], { cwd: "/", env, detached: true });
  shell.stdin.on("error", () => {});
  for (const stream of [shell.stdout, shell.stderr]) stream.setEncoding("utf8");
  return shell.on("error", () => {}).on("exit", () => idle.delete(shell));
}

function keepAlive(shell: ChildProcessWithoutNullStreams, isBusy: boolean): void {
  for (const handle of [shell, ...([shell.stdin, shell.stdout, shell.stderr] as Socket[])])
    handle[isBusy ? "ref" : "unref"]();
}

/** The code is null if the shell died first. */
function untilEnd(stream: NodeJS.ReadableStream): Promise<{ text: string; code: number | null }> {
  return new Promise((resolve) => {
    const chunks: string[] = [];
    let tail = "";
    const finish = (ending: RegExpExecArray | null) => {
      stream.off("data", onData).off("close", onClose);
      const text = chunks.join("");
      resolve(ending ? { text: text.slice(0, -ending[0].length), code: Number(ending[1]) } : { text, code: null });
    };
    const onClose = () => finish(null);
    const onData = (chunk: string) => {
      chunks.push(chunk);
      tail = (tail + chunk).slice(-64);
      const ending = ENDING.exec(tail);
      if (ending) finish(ending);
    };
    stream.on("data", onData).on("close", onClose);
  });
}
