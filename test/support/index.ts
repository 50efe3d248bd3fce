import { describe, onTestFinished } from "vitest";
import { Box, type Files } from "./box.ts";
import { type HomeOptions, harnessHome } from "./harness-home.ts";
import { herdrs, type TestHerdr } from "./herdr/index.ts";
import { type Model, type Script, startModel } from "./model.ts";

export { type Box, CLI, isRunning, until } from "./box.ts";

/** A box that is removed when the test ends. */
export function sandbox(files?: Files, options?: { git?: boolean }): Box {
  const box = new Box(files, options);
  onTestFinished(() => box.dispose());
  return box;
}

/** Starts a herdr, for the length of the test, that the box's CLI will find. */
export async function withHerdr<Herdr extends TestHerdr>(
  box: Box,
  start: (options: { env: Record<string, string> }) => Promise<Herdr>,
): Promise<Herdr> {
  const herdr = await start({ env: { HOME: box.home, PATH: box.env.PATH ?? "" } });
  onTestFinished(() => herdr.stop());
  box.env.HERDR_SOCKET_PATH = herdr.socket;
  return herdr;
}

/** Points the real harnesses at a scripted model, for the length of the test. */
export async function withModel(
  box: Box,
  script: Script,
  options: Partial<HomeOptions> & { thinkMs?: number } = {},
): Promise<Model> {
  const model = await startModel(script, options);
  onTestFinished(() => model.stop());
  Object.assign(box.env, harnessHome(box.home, model.url, { trusted: [box.repo], ...options }));
  return model;
}

/** The same tests headless, on the simulator, and on a real herdr if HERDR_BIN names one. `use` readies a box for that host. */
export function onEachHost(
  title: string,
  tests: (use: (box: Box) => Promise<Box>, host: "headless" | "herdr") => void,
): void {
  describe(`${title}, headless`, () => tests(async (box) => box, "headless"));
  for (const { name, available, start } of herdrs) {
    const use = async (box: Box) => {
      await withHerdr(box, start);
      return box;
    };
    describe.skipIf(!available)(`${title}, on the ${name} herdr`, () => tests(use, "herdr"));
  }
}
