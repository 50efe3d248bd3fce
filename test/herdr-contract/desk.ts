import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, vi } from "vitest";
import {
  type AgentInfo,
  type AgentStatus,
  installStandIn,
  type PaneInfo,
  type ProcessInfo,
  type SimulatorOptions,
  type Snapshot,
  standInKinds,
  subscribe,
  type TestHerdr,
} from "../support/herdr/index.ts";

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 100 });
}

/** The code that a call is refused with. */
export function refusal(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => "accepted",
    (error: { code: string }) => error.code,
  );
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/**
 * For the enclosing suite: stand-ins on PATH, and servers that stop with it.
 * `desk()` is a new workspace on the server that the suite shares; `ownDesk()` is one on a new server.
 */
export function useDesks<Herdr extends TestHerdr>(start: (options?: SimulatorOptions) => Promise<Herdr>) {
  const servers: Herdr[] = [];
  let root = "";
  let shared: Promise<Herdr> | undefined;

  beforeAll(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), "contract-")));
    const script = fileURLToPath(new URL("./script.mjs", import.meta.url));
    for (const kind of standInKinds) installStandIn(join(root, "bin"), kind, script);
  });
  afterAll(async () => {
    await Promise.all(servers.map((server) => server.stop()));
    rmSync(root, { recursive: true, force: true });
  });

  async function startServer(options?: SimulatorOptions): Promise<Herdr> {
    const env = { PATH: `${root}/bin:/usr/bin:/bin`, FROM_SERVER: "yes" };
    const herdr = await start({ ...options, env });
    servers.push(herdr);
    return herdr;
  }

  return {
    startServer,
    ownDesk: async (options?: SimulatorOptions) => openDesk(await startServer(options), root),
    async desk() {
      shared ??= startServer();
      return openDesk(await shared, root);
    },
  };
}

async function openDesk<Herdr extends TestHerdr>(herdr: Herdr, root: string) {
  const { call } = herdr;
  const cwd = mkdtempSync(join(root, "desk-"));
  const { root_pane: first } = await call<{ root_pane: PaneInfo }>("workspace.create", { cwd });
  const { workspace_id } = first;
  const pane = async (pane_id: string) => (await call<{ pane: PaneInfo }>("pane.get", { pane_id })).pane;
  const agent = async (target: string) => (await call<{ agent: AgentInfo }>("agent.get", { target })).agent;
  const processes = async (pane_id: string) =>
    (await call<{ process_info: Required<ProcessInfo> }>("pane.process_info", { pane_id })).process_info;
  const name = `agent-${workspace_id.toLowerCase()}`;

  async function shell(): Promise<PaneInfo> {
    const { root_pane } = await call<{ root_pane: PaneInfo }>("tab.create", { workspace_id, cwd });
    await eventually(async () => {
      expect((await processes(root_pane.pane_id)).foreground_processes).toMatchObject([{ name: "sh" }]);
    });
    return root_pane;
  }

  return {
    herdr,
    call,
    cwd,
    workspace_id,
    first,
    name,
    pane,
    agent,
    processes,
    shell,
    snapshot: async () => (await call<{ snapshot: Snapshot }>("session.snapshot")).snapshot,
    screen: async (pane_id: string) =>
      (await call<{ read: { text: string } }>("pane.read", { pane_id, source: "visible" })).read.text,

    async run(command: string[], extra: object = {}): Promise<PaneInfo> {
      const params = { workspace_id, tab_label: "work", root: { type: "pane", command, cwd, ...extra } };
      return pane((await call<{ layout: { focused_pane_id: string } }>("layout.apply", params)).layout.focused_pane_id);
    },

    /** Starts a stand-in in a background tab, and resolves when it takes prompts. */
    async startAgent(kind: string, args: string[] = []): Promise<AgentInfo> {
      const { pane_id } = await shell();
      await call("agent.start", { name, kind, pane_id, args });
      await eventually(async () => expect((await agent(name)).interactive_ready).toBe(true));
      return agent(name);
    },

    reaches: (pane_id: string, status: AgentStatus) =>
      eventually(async () => expect((await pane(pane_id)).agent_status).toBe(status)),

    /** Subscribes, and gives a function that lists the statuses received. */
    async statuses(pane_id: string, filter: object = {}) {
      const { events } = await subscribe(herdr, [{ type: "pane.agent_status_changed", pane_id, ...filter }]);
      return () => events.map(({ data }) => data.agent_status);
    },

    /** Subscribes, and gives a function that lists this workspace's events. */
    async events(...types: string[]) {
      const { events } = await subscribe(
        herdr,
        types.map((type) => ({ type })),
      );
      return () => events.filter(({ data }) => JSON.stringify(data).includes(`"${workspace_id}"`));
    },

    release: () => writeFileSync(join(cwd, "release"), ""),

    turns(): { prompt?: string; turn?: number; argv?: string[]; key?: string }[] {
      const path = join(cwd, "turns.jsonl");
      const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line));
    },
  };
}
