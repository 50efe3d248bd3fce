import { execFileSync } from "node:child_process";
import { toolsDir } from "./tools.ts";

/** The tests run the CLI as users get it. */
export default function setup(): void {
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  toolsDir();
}
