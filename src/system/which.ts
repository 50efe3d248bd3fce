import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import type { Env } from "./process.ts";

/** The executable file that `program` names: from `cwd` if it has a slash, else on PATH. */
export function which(program: string, env: Env, cwd: string): string | undefined {
  const windows = process.platform === "win32";
  const endings = windows ? (env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").split(";") : [""];
  if (windows && /\.\w+$/.test(program)) endings.unshift("");
  const hasSlash = (windows ? /[\\/]/ : /\//).test(program);
  const folders = hasSlash ? [cwd] : ((env.PATH ?? env.Path)?.split(delimiter) ?? []);
  return folders.flatMap((folder) => endings.map((end) => resolve(cwd, folder, program + end))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
