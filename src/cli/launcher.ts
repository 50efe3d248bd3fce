/**
 * The `bin`. Compiling the bundle takes longer than most commands do, so each command's compiled code is kept beside it,
 * where the package's folder can be written. From Node 22 on, `module.enableCompileCache` does the same.
 */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import bundles from "./bundles.json";

/** The bundles' hash. V8 itself compares only the length of the source. */
declare const BUILD: string;

const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "help";
const [name = "main"] = Object.entries(bundles).find(([, { commands }]) => commands.includes(command)) ?? [];
const bundle = join(__dirname, `${name}.js`);
const cache = join(__dirname, "cache", `${BUILD}-${process.version}-${process.arch}-${command}`);

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const cachedData = attempt(() => readFileSync(cache));
const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData });
if (!cachedData || script.cachedDataRejected) {
  process.on("exit", (code) =>
    attempt(() => {
      if (code !== 0) return;
      mkdirSync(join(__dirname, "cache"), { recursive: true });
      writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
      renameSync(`${cache}.${process.pid}`, cache);
    }),
  );
}
script.runInThisContext()(require, __filename);
