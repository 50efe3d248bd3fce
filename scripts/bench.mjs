// Bundles the benchmark and runs it. Arguments pick its groups.
import { build } from "esbuild";

// Two folders deep, like the test support that it imports and that finds the project from its own place.
const outfile = ".cache/bench/main.mjs";
await import("./build.mjs");
await build({
  entryPoints: ["bench/main.ts"],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
await import(`../${outfile}`);
