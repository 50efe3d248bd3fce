import { describe, vi } from "vitest";
import { onEachHerdr } from "../support/herdr/index.ts";
import { agentContract } from "./suites/agents.ts";
import { eventContract } from "./suites/events.ts";
import { paneContract } from "./suites/panes.ts";
import { serverContract } from "./suites/server.ts";

// One file, so that the real herdr's waits overlap even where vitest has a single worker.
vi.setConfig({ maxConcurrency: 16 });

describe.concurrent("herdr's contract", () => {
  onEachHerdr("agents", agentContract);
  onEachHerdr("subscriptions", eventContract);
  onEachHerdr("panes", paneContract);
  onEachHerdr("the server", serverContract);
});
