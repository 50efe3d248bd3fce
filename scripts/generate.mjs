// Writes herdr-plugin.toml from plugin.json, and schemas/ from the zod schemas. With --check it only compares.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import TOML from "@iarna/toml";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const read = (path) => readFileSync(path, "utf8").replaceAll("\r\n", "\n");

function pluginManifest() {
  const plugin = JSON.parse(read("plugin.json"));
  const { version } = JSON.parse(read("package.json"));
  if (plugin.version !== version)
    throw new Error(`plugin.json is at ${plugin.version}, and package.json at ${version}`);
  return `# Generated from plugin.json by scripts/generate.mjs.\n\n${TOML.stringify(plugin)}`;
}

async function schemas() {
  const entryPoints = ["src/manifest/schema/json-schema.ts"];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  const { jsonSchemas } = await import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`
  );
  const biome = createRequire(import.meta.url).resolve("@biomejs/biome/bin/biome");
  return Object.entries(jsonSchemas()).map(([format, schema]) => {
    const path = `schemas/${format}.json`;
    const options = { input: JSON.stringify(schema), encoding: "utf8" };
    return [path, execFileSync(process.execPath, [biome, "format", `--stdin-file-path=${path}`], options)];
  });
}

for (const [path, text] of [["herdr-plugin.toml", pluginManifest()], ...(await schemas())]) {
  if (existsSync(path) && read(path) === text) continue;
  if (process.argv.includes("--check")) {
    console.error(`${path} is out of date; run: node scripts/generate.mjs`);
    process.exitCode = 1;
  } else writeFileSync(path, text);
}
