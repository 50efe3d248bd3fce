import { basename, dirname } from "node:path";
import { simpleCommands } from "../gates/guard/words.ts";
import { which } from "../system/which.ts";
import { gitList } from "../workspace/git.ts";
import { setupSteps } from "../workspace/setup.ts";
import type { Project } from "./project.ts";
import { stacksOf } from "./stacks.ts";

export interface Survey {
  test?: string[];
  env?: Record<string, string>;
  /** Absent if the lockfiles' installs are right, and cannot be written as commands for this folder. */
  setup?: string[][];
  copy: string[];
  warnings: string[];
}

/** Settings that tests read. One for production is never handed to an agent unasked. */
const LOCAL_SETTINGS = [".env", ".env.local", ".env.test", ".env.test.local", ".env.development", ".npmrc"];

/** `line` is the user's own test command. */
export async function survey(project: Project, line?: string): Promise<Survey> {
  const stacks = stacksOf(project);
  const tested = stacks.find((stack) => stack.test);
  const test = line === undefined ? tested?.test : argvOf(line);
  // A Python file in a project that is tested otherwise is no reason to build an environment.
  const used = stacks.filter(
    (stack) => stack === tested || !stack.replaces || line?.includes(".venv") || project.has(...stack.replaces),
  );
  const locked = setupSteps(undefined, project);
  const replaced = used.flatMap((stack) => stack.replaces ?? []);
  const kept = locked.filter(({ lockfile = "" }) => !replaced.includes(basename(lockfile)));
  const own = used.flatMap((stack) => stack.setup ?? []);
  const here = kept.filter((step) => step.cwd === project.cwd);
  const setup = own.length === 0 && here.length < kept.length ? undefined : [...here.map((step) => step.argv), ...own];

  const lockfiles = locked.flatMap(({ lockfile = "" }) =>
    dirname(lockfile) === project.cwd ? [basename(lockfile)] : [],
  );
  const settings = [...LOCAL_SETTINGS, ...lockfiles].filter((name) => project.read(name));
  const leaves = used.flatMap((stack) => stack.leaves ?? []);
  const ignored = await gitList(["check-ignore", "-z", "--stdin"], {
    ...{ cwd: project.cwd, allow: [1, 128] },
    input: [...settings, ...leaves.map((folder) => `${folder}file`)].map((path) => `${path}\0`).join(""),
  });
  const litter = leaves.filter((folder) => !ignored.includes(`${folder}file`));
  const programs = new Set([test, ...(setup ?? locked.map((step) => step.argv))].flatMap((argv) => argv?.[0] ?? []));
  const missing = [...programs].filter((name) => !name.includes("/") && !which(name, project.env, project.cwd));
  return {
    ...{ test, setup, env: line === undefined ? tested?.env : undefined },
    copy: settings.filter((name) => ignored.includes(name)),
    warnings: [
      ...missing.map((name) => `${name} is not on PATH; install it before you run`),
      ...(litter.length > 0
        ? [`add ${litter.join(" and ")} to .gitignore, or what is there will count as the agent's work`]
        : []),
    ],
  };
}

/** Plain words are run as they are; anything more needs the shell. */
function argvOf(line: string): string[] | undefined {
  if (!/[;&|()<>`$*?~#\\\n]|^\s*\w+=/.test(line)) return simpleCommands(line)[0];
  return process.platform === "win32" ? ["cmd", "/c", line] : ["sh", "-c", line];
}
