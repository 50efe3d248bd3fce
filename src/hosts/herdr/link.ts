/** One process's view of herdr. An event only means "look again", so lost, repeated and replayed ones do no harm. */
import PQueue from "p-queue";
import type { Clock } from "../../system/clock.ts";
import { sleep } from "../../system/clock.ts";
import { call, subscribe } from "./client.ts";

export type Status = "idle" | "done" | "working" | "blocked" | "unknown";

export interface PaneInfo {
  pane_id: string;
  terminal_id: string;
  label?: string;
  agent_status: Status;
  terminal_title?: string;
}

export interface AgentInfo {
  pane_id: string;
  agent?: string;
  agent_status: Status;
  state_change_seq: number;
  launch_pending?: boolean;
  interactive_ready?: boolean;
  screen_detection_skipped?: boolean;
}

export interface Session {
  focused_workspace_id?: string;
  workspaces: { workspace_id: string }[];
  panes: PaneInfo[];
  agents: AgentInfo[];
}

export interface Watcher {
  /** Called before a snapshot is asked for. The function that it gives gets the snapshot, or how long herdr has been silent. */
  look(): (session: Session | number) => Promise<void>;
}

const LIFECYCLE = ["pane.exited", "pane.closed", "pane.moved", "tab.closed", "workspace.closed"].map((type) => ({
  type,
}));

/** A snapshot holds herdr up for about half a millisecond a pane, so beyond 20 panes they are spaced out in proportion. */
export function spacedOut(ms: number, panes: number): number {
  return ms * Math.max(1, panes / 20);
}

export interface LinkOptions {
  socket: string;
  /** The workspace that the run was started in. */
  workspace?: string;
  intervalMs: number;
  clock: Clock;
  log(message: string): void;
}

export class Link {
  readonly #options: LinkOptions;
  readonly #watchers = new Set<Watcher>();
  readonly #tabs = new PQueue({ concurrency: 1 });
  #unsubscribe: (() => void) | undefined;
  #cancelTimer = () => {};
  #looking: Promise<void> | undefined;
  #again: Promise<void> | undefined;
  #downSince: number | undefined;
  #panes = 0;
  #workspace: Promise<string> | undefined;

  constructor(options: LinkOptions) {
    this.#options = options;
    this.#workspace = options.workspace ? Promise.resolve(options.workspace) : undefined;
  }

  call<Result>(method: string, params: unknown = {}): Promise<Result> {
    this.#options.log(`herdr ${method}`);
    return call<Result>(this.#options.socket, method, params);
  }

  /** Opens tabs one at a time, so that they stand in the order in which they were asked for. */
  openTab(params: unknown): Promise<{ layout: { root: { pane_id: string } } }> {
    return this.#tabs.add(() => this.call<{ layout: { root: { pane_id: string } } }>("layout.apply", params));
  }

  /** Looks whenever this pane's status changes. Each such subscription costs herdr CPU, so it lasts one turn. */
  followStatus(paneId: string, onLost: () => void): () => void {
    const entry = { type: "pane.agent_status_changed", pane_id: paneId };
    return subscribe(this.#options.socket, [entry], () => void this.look(), onLost);
  }

  watch(watcher: Watcher): () => void {
    this.#watchers.add(watcher);
    if (this.#watchers.size === 1) this.#schedule();
    return () => {
      this.#watchers.delete(watcher);
      if (this.#watchers.size === 0) this.close();
    };
  }

  /** Resolves once every watcher has seen a snapshot that was asked for after this call. */
  look(): Promise<void> {
    if (!this.#looking) {
      this.#looking = this.#lookOnce().finally(() => {
        this.#looking = undefined;
      });
      return this.#looking;
    }
    this.#again ??= this.#looking.then(() => {
      this.#again = undefined;
      return this.look();
    });
    return this.#again;
  }

  async reachable(signal?: AbortSignal): Promise<void> {
    while (this.#downSince !== undefined) {
      await sleep(this.#options.clock, 250, signal);
      await this.look();
    }
  }

  /** Where new tabs go: the run's own workspace, else the focused one, else a new one. `lost` is one that is gone. */
  async workspace(cwd: string, lost?: string): Promise<string> {
    if (lost !== undefined && lost === (await this.#workspace)) this.#workspace = undefined;
    this.#workspace ??= this.#findWorkspace(cwd).catch((error: unknown) => {
      this.#workspace = undefined;
      throw error;
    });
    return this.#workspace;
  }

  close(): void {
    this.#watchers.clear();
    this.#cancelTimer();
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
  }

  async #findWorkspace(cwd: string): Promise<string> {
    type Workspace = { workspace_id: string; focused: boolean };
    const { workspaces } = await this.call<{ workspaces: Workspace[] }>("workspace.list");
    const existing = workspaces.find((it) => it.focused) ?? workspaces[0];
    return (existing ?? (await this.call<{ workspace: Workspace }>("workspace.create", { cwd })).workspace)
      .workspace_id;
  }

  #schedule(): void {
    this.#cancelTimer();
    if (this.#watchers.size === 0) return;
    const { clock, intervalMs, socket } = this.#options;
    this.#cancelTimer = clock.after(spacedOut(intervalMs, this.#panes), () => void this.look());
    if (this.#downSince !== undefined) return;
    this.#unsubscribe ??= subscribe(
      socket,
      LIFECYCLE,
      () => void this.look(),
      () => {
        this.#unsubscribe = undefined;
        this.#cancelTimer();
        this.#cancelTimer = clock.after(Math.min(intervalMs, 250), () => void this.look());
      },
    );
  }

  async #lookOnce(): Promise<void> {
    const { clock, log } = this.#options;
    const observers = [...this.#watchers].map((watcher) => watcher.look());
    const session = await this.call<{ snapshot: Session }>("session.snapshot").then(
      ({ snapshot }) => snapshot,
      () => undefined,
    );
    this.#downSince = session ? undefined : (this.#downSince ?? clock.now());
    this.#panes = session?.panes.length ?? 0;
    const seen = session ?? clock.now() - (this.#downSince ?? 0);
    // A call that fails here is made again at the next look.
    await Promise.all(observers.map((observe) => observe(seen).catch((error: unknown) => log(String(error)))));
    this.#schedule();
  }
}
