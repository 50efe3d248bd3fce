import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const here = dirname(fileURLToPath(import.meta.url));

/** A path inside the installed package, whether this code runs from the bundle in `dist` or from `src/system`. */
export function packageFile(...path: string[]): string {
  return join(here, basename(here) === "dist" ? ".." : "../..", ...path);
}
