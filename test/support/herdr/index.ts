import { describe } from "vitest";
import { startRealHerdr } from "./real.ts";
import { startSimulator } from "./simulator/start.ts";
import type { StartOptions, TestHerdr } from "./test-herdr.ts";

export { type EventStream, HerdrError, subscribe } from "./client.ts";
export type { Simulator, SimulatorOptions } from "./simulator/start.ts";
export type { Version } from "./simulator/versions.ts";
export { installStandIn, type StandInKind, type StandInTurn, standInKinds } from "./stand-in/install.ts";
export type * from "./wire.ts";
export { type StartOptions, startRealHerdr, startSimulator, type TestHerdr };

export interface HerdrUnderTest {
  name: "simulator" | "real";
  available: boolean;
  start(options?: StartOptions): Promise<TestHerdr>;
}

export const herdrs: readonly HerdrUnderTest[] = [
  { name: "simulator", available: true, start: startSimulator },
  { name: "real", available: Boolean(process.env.HERDR_BIN), start: startRealHerdr },
];

/** Declares the same suite for each herdr. Without `HERDR_BIN`, the real one's tests are reported as skipped. */
export function onEachHerdr(title: string, declare: (herdr: HerdrUnderTest) => void): void {
  for (const herdr of herdrs) {
    const note = herdr.available ? "" : ", needs HERDR_BIN";
    describe.skipIf(!herdr.available)(`${title} (${herdr.name}${note})`, () => declare(herdr));
  }
}
