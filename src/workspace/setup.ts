/** Making a new worktree usable: the ignored files that it needs, and its dependencies. */
import { closeSync, cpSync, existsSync, openSync, statSync } from "node:fs";
import { join } from "node:path";
import { oneLine, shellLine } from "../core/text.ts";
import { readTail } from "../system/files.ts";
import { describeExit, type Env, runGroup } from "../system/process.ts";
import { gitList } from "./git.ts";

const SETUP_TIMEOUT_MS = 30 * 60_000;

/** For each ecosystem, the first lockfile that is there decides. */
const INSTALLS: Record<string, string[]>[] = [
  {
    "pnpm-lock.yaml": ["pnpm", "install", "--frozen-lockfile"],
    "yarn.lock": ["yarn", "install", "--frozen-lockfile"],
    "bun.lock": ["bun", "install", "--frozen-lockfile"],
    "bun.lockb": ["bun", "install", "--frozen-lockfile"],
    "package-lock.json": ["npm", "ci"],
    "npm-shrinkwrap.json": ["npm", "ci"],
  },
  { "uv.lock": ["uv", "sync", "--frozen"], "poetry.lock": ["poetry", "install"] },
  { "Gemfile.lock": ["bundle", "install"] },
  { "composer.lock": ["composer", "install"] },
];

export interface SetupStep {
  argv: string[];
  cwd: string;
  lockfile?: string;
}

/** The manifest's own `setup`, else the installs that the lockfiles in `cwd`, or at the tree's top, call for. */
export function setupSteps(setup: string[][] | undefined, { cwd, root }: { cwd: string; root: string }): SetupStep[] {
  if (setup) return setup.map((argv) => ({ argv, cwd }));
  return INSTALLS.flatMap((installs) => {
    const steps = [cwd, root].flatMap((folder) =>
      Object.entries(installs).map(([name, argv]) => ({ argv, cwd: folder, lockfile: join(folder, name) })),
    );
    return steps.find(({ lockfile }) => existsSync(lockfile)) ?? [];
  });
}

/** Changes when a lockfile is written. */
export function lockfileStamp(tree: { cwd: string; root: string }): string {
  return setupSteps(undefined, tree)
    .map(({ lockfile = "" }) => `${lockfile} ${statSync(lockfile).mtimeMs}`)
    .join("\n");
}

export async function runSetup(steps: SetupStep[], env: Env, log: string, signal: AbortSignal): Promise<void> {
  for (const { argv, cwd, lockfile } of steps) {
    const fd = openSync(log, "a", 0o600);
    const exit = await runGroup({
      argv,
      cwd,
      env,
      stdio: ["ignore", fd, fd],
      timeoutMs: SETUP_TIMEOUT_MS,
      signal,
    }).finally(() => closeSync(fd));
    if (exit.code === 0) continue;
    const what = `setup (${shellLine(argv)}) failed in ${cwd}: ${exit.timedOut ? "it timed out" : describeExit(exit)}`;
    const hint = lockfile ? " It was chosen for the lockfile; `setup` in the manifest replaces it." : "";
    throw new Error(`${what}. ${oneLine(readTail({ file: log }, 300).text, 300)} (all of it: ${log}).${hint}`);
  }
}

/** Copies paths or globs, without overwriting what git checked out. Gives those that matched nothing. */
export async function copyInto(from: string, to: string, patterns: string[]): Promise<string[]> {
  const missing: string[] = [];
  for (const pattern of patterns) {
    const paths = /[*?[]/.test(pattern)
      ? await gitList(["ls-files", "-z", "--others", "--", `:(glob)${pattern}`], { cwd: from })
      : [pattern].filter((path) => existsSync(join(from, path)));
    if (paths.length === 0) missing.push(pattern);
    for (const path of paths) {
      // A linked .env would dangle in the copy; the links inside a folder belong to that folder.
      const dereference = statSync(join(from, path)).isFile();
      cpSync(join(from, path), join(to, path), {
        recursive: true,
        force: false,
        dereference,
        verbatimSymlinks: !dereference,
      });
    }
  }
  return missing;
}
