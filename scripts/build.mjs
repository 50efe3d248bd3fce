// Bundles the CLI, and the two programs that run inside panes, into dist/.
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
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

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: {
    cli: "src/cli/main.ts",
    "command-pane": "src/harnesses/command/pane.ts",
    "pi-extension": "src/harnesses/pi/extension.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  external: ["@photostructure/sqlite", "playwright-core"],
  // The bundled CommonJS libraries call `require`.
  banner: { js: 'import { createRequire as $$r } from "node:module"; const require = $$r(import.meta.url);' },
  plugins: [longTomlStrings],
  logLevel: "warning",
});
await buildWeb();
chmodSync("dist/cli.js", 0o755);
