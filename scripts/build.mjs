// Bundles the CLI, and the two programs that run inside panes, into dist/.
import { chmodSync, rmSync } from "node:fs";
import { build } from "esbuild";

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
  logLevel: "warning",
});
chmodSync("dist/cli.js", 0o755);
