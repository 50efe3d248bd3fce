import { join } from "node:path";
import type { Env } from "../system/process.ts";
import { which } from "../system/which.ts";

export const BROWSER_HELP =
  "Install Chromium or Chrome (`apt-get install chromium`, `brew install --cask google-chrome`, " +
  "`winget install Google.Chrome`), or set HERDR_LOOP_BROWSER to the path of one.";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"];

/** A HERDR_LOOP_BROWSER that names no program gives undefined: another browser would draw other pixels. */
export function findBrowser(env: Env): string | undefined {
  const candidates = env.HERDR_LOOP_BROWSER ? [env.HERDR_LOOP_BROWSER] : [...NAMES, ...usualPlaces(env)];
  return candidates.map((name) => which(name, env, process.cwd())).find(Boolean);
}

function usualPlaces(env: Env): string[] {
  if (process.platform === "darwin") {
    return ["/Applications", join(env.HOME ?? "/", "Applications")].flatMap((folder) =>
      ["Chromium", "Google Chrome", "Microsoft Edge"].map((app) => `${folder}/${app}.app/Contents/MacOS/${app}`),
    );
  }
  if (process.platform !== "win32") return [];
  const programs = [
    "Chromium/Application/chrome",
    "Google/Chrome/Application/chrome",
    "Microsoft/Edge/Application/msedge",
  ];
  const folders = [env.ProgramFiles, env.PROGRAMFILES, env["ProgramFiles(x86)"], env.LOCALAPPDATA];
  return programs.flatMap((program) => folders.flatMap((folder) => (folder ? [join(folder, `${program}.exe`)] : [])));
}
