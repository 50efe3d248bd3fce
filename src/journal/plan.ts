import type { Snapshot } from "../core/run.ts";
import type { Kinds, Spec } from "../manifest/spec.ts";
import type { Checkout } from "../workspace/checkout.ts";
import type { Landing } from "../workspace/land.ts";

/** Everything about a run that is fixed when it starts. With its state, it is all that a resume needs. */
export interface Plan<S extends Spec = Spec> {
  run: string;
  /** The outermost run, which has the process, the control socket and the folder. */
  root: string;
  /** What a graph calls this child run. */
  label?: string;
  spec: S;
  kinds: Kinds;
  host: "herdr" | "headless" | "temporal";
  herdr?: { socket: string; workspace?: string; intervalMs: number };
  /** Where a run that is spread across machines lives. `remote` has no credentials; `name` is what `--remote` gave for it. */
  temporal?: { address: string; namespace: string; remote: string; name?: string };
  teardown: boolean;
  /** The folder that the run was started in. */
  cwd: string;
  checkout: Checkout;
  /** That checkout as it was then, uncommitted changes included. */
  base: Snapshot;
  /** The commit that every tree starts from, whatever its own `base`: a predecessor's work. */
  from?: string;
  /** Whether slots that name a `cwd` in this repository get a worktree all the same. */
  isolate?: boolean;
  /** The commit whose tests a pass must hold on, if not each tree's own start. */
  originals?: string;
  /** Set on a run that lands another: once it succeeds, `branch` moves from `tip` to the merge. */
  lands?: Landing;
}
