import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { open } from "../support/herdr/client.ts";
import {
  type HerdrEvent,
  type HerdrResponse,
  installStandIn,
  type ProcessInfo,
  type Simulator,
  standInKinds,
  startSimulator,
} from "../support/herdr/index.ts";
import { methods } from "../support/herdr/simulator/server.ts";
import { eventually } from "./desk.ts";

type Request = { id: string; method: string; params: object };
type Message = Partial<HerdrResponse & HerdrEvent>;
type Line = { send?: Request; on?: string; recv?: Message };

const STATUS = "pane.agent_status_changed";
const folder = fileURLToPath(new URL("../recordings/herdr", import.meta.url));
const recordings = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
const leftOut = ["agent.explain", "server.agent_manifests", "worktree.create", "worktree.list", "worktree.remove"];
// These come from the recorded agent (its title, pi's own herdr integration), not from herdr.
const ignoredField = /^(terminal_title.*|agent_session|screen_detection_skipped)$/;
// These must be equal; for other fields the type is enough.
const exactField = /^(id|type|event|code|agent|name|reason|.*_status|(pane|tab|workspace)_id|state_change_seq)$/;

vi.setConfig({ maxConcurrency: 8 });

test("the simulator has every recorded method but those left out", () => {
  const recorded = new Set(recordings.flatMap(read).flatMap(({ send }) => send?.method ?? []));
  expect([...recorded].filter((method) => !methods.has(method)).sort()).toEqual([...leftOut, "no.such_method"].sort());
});

test.concurrent.for(recordings)("the simulator answers as recorded in %s", async (name, { onTestFinished }) => {
  const cwd = mkdtempSync(join(tmpdir(), "replay-"));
  const script = fileURLToPath(new URL("./recorded-agent.mjs", import.meta.url));
  for (const kind of standInKinds) installStandIn(join(cwd, "bin"), kind, script);
  const herdr = await startSimulator({ env: { PATH: `${cwd}/bin:/usr/bin:/bin` } });
  onTestFinished(async () => {
    await herdr.stop();
    rmSync(cwd, { recursive: true, force: true });
  });

  const lines = comparable(read(name));
  const endTurn = name.startsWith("killed") ? () => killAgent(herdr) : () => writeFileSync(join(cwd, "release"), "");
  const received = await replay(herdr, lines, cwd, endTurn);
  const recorded = lines.flatMap(({ recv }) => recv ?? []);
  await eventually(() => expect(eventsByKind(received)).toEqual(eventsByKind(recorded)));
});

/** Sends each request once everything recorded before it has happened, and checks each response. */
async function replay(herdr: Simulator, lines: Line[], cwd: string, endTurn: () => unknown): Promise<Message[]> {
  const received: Message[] = [];
  const responses = new Map<string | undefined, Message>();
  const statuses: unknown[] = [];
  // Each recording has one visible turn, which ends once it has been seen and the client waits for its end.
  const working = lines.findIndex(isWorking);
  const turnEnd = lines.findIndex(
    (line, at) =>
      at > working && (line.send?.method === "agent.wait" || (line.recv?.event === STATUS && !isWorking(line))),
  );
  for (const [at, { send, on, recv }] of lines.entries()) {
    if (send) {
      const request = JSON.stringify(send).replace(/"\/(new-)?repo"/g, JSON.stringify(cwd));
      const count = herdr.requests.length;
      open<Message>(herdr.socket, `${request}\n`, (message) => {
        if (message.event) received.push(message);
        else responses.set(send.id, message);
      });
      await eventually(() => expect(herdr.requests.length).toBeGreaterThan(count));
    }
    if (working >= 0 && at === turnEnd) await endTurn();
    if (recv?.event === STATUS) {
      statuses.push(recv.data?.agent_status);
      await eventually(() => expect(statusesIn(received).length).toBeGreaterThanOrEqual(statuses.length));
      expect(statusesIn(received).slice(0, statuses.length)).toEqual(statuses);
    } else if (recv && !recv.event) {
      await eventually(() => expect(responses.has(on)).toBe(true));
      expect(shapeOf(responses.get(on)), on).toEqual(shapeOf(recv));
    }
  }
  return received;
}

function isWorking({ recv }: Line): boolean {
  return JSON.stringify(recv ?? {}).includes('"agent_status":"working"');
}

function read(name: string): Line[] {
  const lines = readFileSync(join(folder, name), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line) as Line);
}

/** Drops the methods left out, and all but the last of a run of polls, whose answers depend on the clock. */
function comparable(lines: Line[]): Line[] {
  const requests = lines.flatMap(({ send }) => send ?? []);
  const dropped = requests
    .filter(
      ({ method }, at) => leftOut.includes(method) || (method === "agent.get" && requests[at + 1]?.method === method),
    )
    .map(({ id }) => id);
  const kept = lines.filter(({ send, on }) => !dropped.includes(send?.id ?? on ?? ""));
  // A poll is answered at once, while the status that it saw waits for the subscription's next tick.
  const poll = kept.findIndex(({ send }) => send?.method === "agent.get");
  const status = kept.findIndex(({ recv }) => recv?.event === STATUS);
  if (poll >= 0 && status > poll) kept.splice(poll, 0, ...kept.splice(status, 1));
  return kept;
}

function statusesIn(messages: Message[]): unknown[] {
  return messages.filter(({ event }) => event === STATUS).map(({ data }) => data?.agent_status);
}

/** Order holds only within a kind. `pane_updated` follows the agent's title, so it is not compared. */
function eventsByKind(messages: Message[]): Record<string, unknown[]> {
  const kinds: Record<string, unknown[]> = {};
  for (const { event, data } of messages) {
    if (event && event !== "pane_updated") kinds[event] = [...(kinds[event] ?? []), shapeOf(data)];
  }
  // Processes that exit together do so in any order.
  kinds.pane_exited?.sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  return kinds;
}

function shapeOf(value: unknown, field = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => shapeOf(item));
  if (typeof value !== "object" || value === null) {
    return exactField.test(field) || typeof value === "boolean" ? value : typeof value;
  }
  const fields = Object.entries(value).filter(([key]) => !ignoredField.test(key));
  return Object.fromEntries(fields.sort().map(([key, item]) => [key, shapeOf(item, key)]));
}

async function killAgent(herdr: Simulator): Promise<void> {
  const { process_info } = await herdr.call<{ process_info: Required<ProcessInfo> }>("pane.process_info", {
    pane_id: "w1:p2",
  });
  process.kill(process_info.foreground_process_group_id, "SIGKILL");
}
