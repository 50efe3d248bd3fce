import { shellLine } from "../core/text.ts";
import type { Tree } from "./tree.ts";

/** The subject of a snapshot of what changed while no agent was at work. */
export const BETWEEN_TURNS = "Changes made outside any turn";

/**
 * Takes back what the agent's turns changed since `base`. The whole tree is first kept under `ref`. A file that also
 * changed between turns may hold a person's work, and stays as it is. Gives what the user needs to know.
 */
export async function revertTurns(tree: Tree, base: string, ref: string, isPrivate: boolean): Promise<string[]> {
  const { repository } = tree;
  const saved = (await repository.resolve(ref)) ?? (await tree.snapshot(BETWEEN_TURNS)).commit;
  await repository.setRef(ref, saved);
  const log = await repository.git([
    "log",
    "-z",
    "--format=%x01%s",
    "--name-only",
    "--no-renames",
    `${base}..${saved}`,
  ]);
  const [agents, others] = [new Set<string>(), new Set<string>()];
  for (const commit of log.split("\x01").slice(1)) {
    const [subject = "", ...paths] = commit.replace("\0\n", "\0").split("\0").filter(Boolean);
    for (const path of paths) (subject === BETWEEN_TURNS ? others : agents).add(path);
  }
  const differs = new Set(
    (await repository.git(["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, await tree.peek()])).split(
      "\0",
    ),
  );
  const paths = [...agents].filter((path) => !others.has(path) && differs.has(path));
  if (paths.length > 0) await tree.restore(base, paths);
  const where = isPrivate ? [`--git-dir=${repository.options.cwd}`, "--work-tree=."] : [];
  const undo = shellLine(["git", "-C", tree.root, ...where, "restore", `--source=${ref}`, "--worktree", "--", "."]);
  const left = [...agents].filter((path) => others.has(path));
  return [
    `the agent's changes were reverted; the tree as it was is kept. To have it back: ${undo}`,
    ...(left.length > 0
      ? [`not reverted, because they also changed between turns: ${left.slice(0, 20).join(", ")}`]
      : []),
  ];
}
