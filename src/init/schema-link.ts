import { realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Format } from "../manifest/schema/json-schema.ts";
import { ifExists } from "../system/files.ts";
import { packageFile } from "../system/package.ts";

/** Where an editor finds the schema of `file` with no network: by a relative path if the project has its own herdr-loop. */
export function schemaLink(format: Format, file: string): string {
  const shipped = packageFile("schemas", `${format}.json`);
  const from = dirname(resolve(file));
  for (let folder = from; dirname(folder) !== folder; folder = dirname(folder)) {
    const own = join(folder, "node_modules", "herdr-loop", "schemas", `${format}.json`);
    if (ifExists(() => realpathSync(own)) === shipped)
      return relative(from, own)
        .replaceAll("\\", "/")
        .replace(/^(?!\.)/, "./");
  }
  return pathToFileURL(shipped).href;
}
