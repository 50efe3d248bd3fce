// Bundles the CLI, and the two programs that run inside panes, into dist/.
import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, sep } from "node:path";
import { build } from "esbuild";
import "./build-temporal.mjs";
import { buildWeb } from "./build-web.mjs";

/** The TOML parser passes each character of a string as an argument, which overflows the stack at about 100 KB. */
const longTomlStrings = {
  name: "long-toml-strings",
  setup(bundler) {
    bundler.onLoad({ filter: /toml-eslint-parser[\\/]lib[\\/]index\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll(
        'String", "end", String.fromCodePoint(...out))',
        'String", "end", out.map((code) => String.fromCodePoint(code)).join(""))',
      ),
    }));
  },
};

/** Smaller bundles for the commands that people wait for. */
const BUNDLES = JSON.parse(readFileSync("src/cli/bundles.json", "utf8"));

const common = {
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20.19",
  external: ["@photostructure/sqlite", "playwright-core"],
  logLevel: "warning",
};

/** Leaves out the commands that are not in `modules`, and what commander needs only for commands in other programs. */
function only(modules) {
  return {
    name: "only",
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ kind, importer, path }) => {
        const isCommand = kind === "dynamic-import" && /[\\/]cli[\\/](main|\w+-commands)\.ts$/.test(importer);
        return isCommand && modules && !modules.includes(basename(path, ".ts")) ? { external: true } : undefined;
      });
      bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer, path }) =>
        importer.includes(`${sep}commander${sep}`) ? { path, namespace: "unused" } : undefined,
      );
      bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
    },
  };
}

/** One function, for the launcher to compile and call. A module in it is evaluated only when it is imported. */
async function bundle(name, modules) {
  const { outputFiles } = await build({
    ...common,
    entryPoints: ["src/cli/main.ts"],
    write: false,
    minifyWhitespace: true,
    minifySyntax: true,
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "__url" },
    banner: {
      js: '(function (require, __filename) {"use strict"; const __url = require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: "})" },
    plugins: [longTomlStrings, only(modules)],
  });
  // esbuild leaves regular expressions unescaped, and one wide character would double the whole source in memory.
  const source = outputFiles[0].text.replace(
    /[\u0080-\uffff]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  writeFileSync(`dist/${name}.js`, source);
  return source;
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
const hash = createHash("sha256");
for (const source of await Promise.all([
  bundle("main"),
  ...Object.entries(BUNDLES).map(([name, { modules }]) => bundle(name, modules)),
]))
  hash.update(source);
const BUILD = JSON.stringify(hash.digest("hex").slice(0, 16));
await build({
  ...common,
  entryPoints: { cli: "src/cli/launcher.ts" },
  outdir: "dist",
  define: { BUILD },
  banner: { js: "#!/usr/bin/env node" },
});
// These two run inside panes.
await build({ ...common, entryPoints: ["src/harnesses/command/pane.ts"], outfile: "dist/command-pane.js" });
await build({
  ...common,
  entryPoints: ["src/harnesses/pi/extension.ts"],
  outfile: "dist/pi-extension.mjs",
  format: "esm",
});
await buildWeb();
// Node starts a CommonJS file sooner than an ES module.
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');
chmodSync("dist/cli.js", 0o755);
