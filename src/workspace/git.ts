import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Env } from "../system/process.ts";
import { type Output, runInShell } from "./shell.ts";

export interface GitOptions {
  cwd: string;
  env?: Env;
  input?: string;
  /** Exit codes, besides 0, that are answers rather than failures. */
  allow?: number[];
}

export class GitError extends Error {}

/** What points git at a repository. A run started from a git hook inherits these, and they would misdirect it. */
export const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE)$/;

/** The repository's own hooks are for its people's commits, not for our bookkeeping. */
const SETTINGS = ["-c", "core.hooksPath=/dev/null", "-c", "core.splitIndex=false", "-c", "core.safecrlf=false"];

const inherited: Env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !GIT_LOCATION.test(name))),
  LC_ALL: "C",
  GIT_TERMINAL_PROMPT: "0",
};

/** Starts git outside our process group, so that Ctrl-C or our death never catches it holding a lock. */
export function spawnGit(args: string[], { cwd, env }: GitOptions) {
  const child = spawn("git", [...SETTINGS, ...args], {
    cwd,
    env: { ...inherited, ...env },
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  child.stdin.on("error", () => {});
  return child;
}

export async function gitResult(args: string[], options: GitOptions): Promise<{ code: number; stdout: string }> {
  const { cwd, env = {}, input, allow } = options;
  const { code, stdout, stderr } = await (input === undefined && process.platform !== "win32"
    ? runInShell(["git", "-C", resolve(cwd), ...SETTINGS, ...args], inherited, env)
    : runWithInput(args, options));
  if (code === 0 || (code !== null && allow?.includes(code))) return { code, stdout };
  throw new GitError(`git ${args.find((arg) => /^[a-z][a-z-]*$/.test(arg))} failed in ${cwd}: ${stderr.trim()}`);
}

async function runWithInput(args: string[], options: GitOptions): Promise<Output> {
  const child = spawnGit(args, options);
  child.stdin.end(options.input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

/** Git's output, less its last newline. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await gitResult(args, options)).stdout.replace(/\n$/, "");
}

/** The records of a command that was given `-z`. */
export async function gitList(args: string[], options: GitOptions): Promise<string[]> {
  return (await gitResult(args, options)).stdout.split("\0").slice(0, -1);
}
