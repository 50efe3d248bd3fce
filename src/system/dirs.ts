import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Env } from "./process.ts";

export function stateDir(env: Env): string {
  if (env.HERDR_LOOP_STATE_DIR) return resolve(env.HERDR_LOOP_STATE_DIR);
  const windows = process.platform === "win32" ? env.LOCALAPPDATA : undefined;
  return join(env.XDG_STATE_HOME || windows || join(homedir(), ".local", "state"), "herdr-loop");
}

/** The folder that holds each program's settings. herdr uses the same one, on macOS too. */
export function configHome(env: Env): string {
  const windows = process.platform === "win32" ? env.APPDATA : undefined;
  return env.XDG_CONFIG_HOME || windows || join(homedir(), ".config");
}
