import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifExists } from "../system/files.ts";

/**
 * What the journal may know a folder's runs by: the folder itself, for those outside git, and the git folder that all
 * its repository's worktrees share. It starts no git, which would take longer than all the rest of `status`.
 */
export function repositoryKey(cwd: string): string[] {
  const folder = realpathSync(cwd);
  for (let root = folder; ; root = dirname(root)) {
    const dotGit = join(root, ".git");
    const stat = statSync(dotGit, { throwIfNoEntry: false });
    if (stat) {
      const gitDir = stat.isFile()
        ? resolve(
            root,
            readFileSync(dotGit, "utf8")
              .replace(/^gitdir: /, "")
              .trim(),
          )
        : dotGit;
      const common = ifExists(() => readFileSync(join(gitDir, "commondir"), "utf8").trim()) ?? ".";
      return [folder, ifExists(() => realpathSync(resolve(gitDir, common))) ?? gitDir];
    }
    if (dirname(root) === root) return [folder];
  }
}
