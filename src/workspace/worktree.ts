import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { sleep, systemClock } from "../system/clock.ts";
import { messageOf } from "../system/errors.ts";
import type { Checkout } from "./checkout.ts";
import { git } from "./git.ts";
import type { Repository } from "./repository.ts";
import type { Tree } from "./tree.ts";

const TRIES = 6;

export function worktreeCheckout(source: Checkout, root: string, branch: string): Checkout {
  const gitDir = resolve(
    root,
    readFileSync(join(root, ".git"), "utf8")
      .replace(/^gitdir: /, "")
      .trim(),
  );
  return { ...source, root, gitDir, branch };
}

/** Checks a branch out at `root`, which no agent has had yet: what a crash left there is of no value. */
export async function addWorktree(repository: Repository, root: string, branch: string): Promise<void> {
  await repository.worktrees.add(async () => {
    for (let tries = 1; ; tries++) {
      try {
        if (existsSync(root))
          await repository.git(["worktree", "remove", "--force", "--force", root], { allow: [128] });
        rmSync(root, { recursive: true, force: true });
        await repository.git(["worktree", "add", "--quiet", "--no-checkout", root, branch]);
        return;
      } catch (error) {
        // Another process may be halfway through a worktree's record.
        if (tries === TRIES) throw error;
        await sleep(systemClock, tries * 50 * (1 + Math.random()));
      }
    }
  });
  await git(["read-tree", "-m", "-u", "HEAD"], { cwd: root });
}

/** Removes a worktree whose work is all on a branch. Otherwise it stays, and this says why. */
export async function removeWorktree(tree: Tree): Promise<string | undefined> {
  const { root, repository } = tree;
  if (!existsSync(root)) return undefined;
  try {
    const [now, committed, branches] = await Promise.all([
      tree.peek(),
      git(["rev-parse", "HEAD^{tree}"], tree.plainGit),
      git(["symbolic-ref", "--quiet", "HEAD"], tree.plainGit).catch(() =>
        git(["for-each-ref", "--count=1", "--contains=HEAD", "refs/heads"], tree.plainGit),
      ),
    ]);
    if (now !== committed) return `${root} is kept: it has changes that are on no branch`;
    if (!branches) return `${root} is kept: its commits are on no branch`;
    await repository.worktrees.add(() => repository.git([...tree.excludesSetting, "worktree", "remove", root]));
    return undefined;
  } catch (error) {
    return `${root} is kept: ${messageOf(error)}`;
  }
}
