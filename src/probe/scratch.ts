import { rmSync } from "node:fs";
import { join } from "node:path";
import { makePrivateDir } from "../system/files.ts";
import { findCheckout } from "../workspace/checkout.ts";
import { git } from "../workspace/git.ts";

/**
 * Calls `use` with an empty tree in `dir`, then removes both. In a repository the tree is a worktree of it, as a slot's
 * would be, so a harness that trusts the repository asks nothing.
 */
export async function withScratchTree<T>(cwd: string, dir: string, use: (tree: string) => Promise<T>): Promise<T> {
  const tree = join(dir, "tree");
  const isWorktree = typeof (await findCheckout(cwd)) !== "string";
  makePrivateDir(dir);
  try {
    await git(isWorktree ? ["worktree", "add", "--detach", "--no-checkout", tree] : ["init", tree], { cwd });
    return await use(tree);
  } finally {
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    if (isWorktree) await git(["worktree", "remove", tree], { cwd, allow: [128] });
  }
}
