import { spawn } from "node:child_process";
import type { Env } from "../system/process.ts";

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

const inherited: Env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !GIT_LOCATION.test(name)));

/** Starts git outside our process group, so that Ctrl-C or our death never catches it holding a lock. */
export function spawnGit(args: string[], { cwd, env }: GitOptions) {
  const child = spawn("git", [...SETTINGS, ...args], {
    cwd,
    env: { ...inherited, LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", ...env },
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  child.stdin.on("error", () => {});
  return child;
}

export function gitResult(args: string[], options: GitOptions): Promise<{ code: number; stdout: string }> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(args, options);
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    child.stdin.end(options.input);
    child.once("error", (error) => reject(new GitError(`git could not start in ${options.cwd}: ${error.message}`)));
    child.once("close", (code) => {
      if (code === 0 || (code !== null && options.allow?.includes(code))) {
        resolve({ code, stdout: Buffer.concat(stdout).toString() });
      } else {
        const command = args.find((arg) => /^[a-z-]+$/.test(arg) && !arg.startsWith("-"));
        reject(new GitError(`git ${command} failed in ${options.cwd}: ${Buffer.concat(stderr).toString().trim()}`));
      }
    });
  });
}

/** Git's output, less its last newline. */
export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await gitResult(args, options)).stdout.replace(/\n$/, "");
}

/** The records of a command that was given `-z`. */
export async function gitList(args: string[], options: GitOptions): Promise<string[]> {
  return (await gitResult(args, options)).stdout.split("\0").slice(0, -1);
}
